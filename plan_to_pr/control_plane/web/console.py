"""The console's pages and forms. It runs no JavaScript."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from plan_to_pr.control_plane import access, models, policy
from plan_to_pr.control_plane.web.dependencies import Cursor, Id, IdFilter, Read, Store
from plan_to_pr.control_plane.web.rendering import render
from plan_to_pr.control_plane.web.sign_in import from_our_page, signed_in


# Forms also carry `csrf`, which the router checks.
class ReasonForm(models.Reasoned, extra="ignore"):
    pass


class BudgetForm(models.Budget, extra="ignore"):
    pass


class TokenForm(models.TokenRequest, extra="ignore"):
    pass


Actor = Annotated[str, Depends(signed_in)]
Reason = Annotated[ReasonForm, Form()]

router = APIRouter(
    dependencies=[Depends(signed_in), Depends(from_our_page)], include_in_schema=False
)


@router.get("/")
def fleet(request: Request, read: Read) -> Response:
    return render(request, "fleet.html", fleet=read.fleet())


@router.get("/agents/{name}")
def agent(request: Request, name: Id, read: Read, cursor: Cursor = None) -> Response:
    return render(request, "agent.html", agent=read.agent(name), runs=read.runs(name, cursor))


@router.get("/agents/{name}/runs/{run_id}")
def run(request: Request, name: Id, run_id: Id, read: Read, cursor: Cursor = None) -> Response:
    calls = read.calls(name, run_id, cursor)
    return render(request, "run.html", run=read.run(name, run_id), calls=calls)


@router.get("/audit")
def audit(
    request: Request,
    read: Read,
    agent: IdFilter = None,
    everything: bool = False,
    cursor: Cursor = None,
) -> Response:
    entries = read.audit(agent, everything, cursor)
    return render(request, "audit.html", entries=entries, agent=agent, everything=everything)


@router.get("/tokens")
def tokens(request: Request, store: Store) -> Response:
    with store.read() as db:
        return render(request, "tokens.html", tokens=access.all_tokens(db), new=None)


@router.post("/tokens")
def issue_token(
    request: Request, form: Annotated[TokenForm, Form()], actor: Actor, store: Store
) -> Response:
    with store.write() as db:
        new = access.issue(db, actor, form)
        return render(request, "tokens.html", tokens=access.all_tokens(db), new=new)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(token_id: Id, actor: Actor, store: Store) -> Response:
    with store.write() as db:
        access.revoke(db, actor, token_id)
    return RedirectResponse("/tokens", 303)


@router.post("/fleet/stop")
def stop_fleet(form: Reason, actor: Actor, store: Store) -> Response:
    with store.write() as db:
        policy.stop_fleet(db, actor, form.reason)
    return RedirectResponse("/", 303)


@router.post("/fleet/resume")
def resume_fleet(form: Reason, actor: Actor, store: Store) -> Response:
    with store.write() as db:
        policy.resume_fleet(db, actor, form.reason)
    return RedirectResponse("/", 303)


@router.post("/agents/{name}/quarantine")
def quarantine(name: Id, form: Reason, actor: Actor, store: Store) -> Response:
    with store.write() as db:
        policy.quarantine(db, actor, name, form.reason)
    return RedirectResponse(f"/agents/{name}", 303)


@router.post("/agents/{name}/release")
def release(name: Id, form: Reason, actor: Actor, store: Store) -> Response:
    with store.write() as db:
        policy.release(db, actor, name, form.reason)
    return RedirectResponse(f"/agents/{name}", 303)


@router.post("/agents/{name}/budget")
def set_budget(
    name: Id, form: Annotated[BudgetForm, Form()], actor: Actor, store: Store
) -> Response:
    with store.write() as db:
        policy.set_budget(db, actor, name, form)
    return RedirectResponse(f"/agents/{name}", 303)
