"""All that the console does, for scripts."""

from fastapi import APIRouter, Depends

from plan_to_pr.control_plane import access, models, policy
from plan_to_pr.control_plane.web.dependencies import (
    Cursor,
    Id,
    IdFilter,
    Operator,
    Read,
    Store,
    operator,
)

router = APIRouter(prefix="/v1/operator", tags=["operators"], dependencies=[Depends(operator)])


@router.get("/fleet")
def fleet(read: Read) -> models.Fleet:
    return read.fleet()


@router.post("/fleet/stop", status_code=204)
def stop_fleet(order: models.Reasoned, actor: Operator, store: Store) -> None:
    with store.write() as db:
        policy.stop_fleet(db, actor, order.reason)


@router.post("/fleet/resume", status_code=204)
def resume_fleet(order: models.Reasoned, actor: Operator, store: Store) -> None:
    with store.write() as db:
        policy.resume_fleet(db, actor, order.reason)


@router.get("/agents/{name}")
def agent(name: Id, read: Read) -> models.AgentDetail:
    return read.agent(name)


@router.post("/agents/{name}/quarantine", status_code=204)
def quarantine(name: Id, order: models.Reasoned, actor: Operator, store: Store) -> None:
    with store.write() as db:
        policy.quarantine(db, actor, name, order.reason)


@router.post("/agents/{name}/release", status_code=204)
def release(name: Id, order: models.Reasoned, actor: Operator, store: Store) -> None:
    with store.write() as db:
        policy.release(db, actor, name, order.reason)


@router.put("/agents/{name}/budget", status_code=204)
def set_budget(name: Id, budget: models.Budget, actor: Operator, store: Store) -> None:
    with store.write() as db:
        policy.set_budget(db, actor, name, budget)


@router.get("/agents/{name}/runs")
def runs(name: Id, read: Read, cursor: Cursor = None) -> models.Page[models.Run]:
    return read.runs(name, cursor)


@router.get("/agents/{name}/runs/{run_id}")
def run(name: Id, run_id: Id, read: Read) -> models.Run:
    return read.run(name, run_id)


@router.get("/agents/{name}/runs/{run_id}/calls")
def calls(name: Id, run_id: Id, read: Read, cursor: Cursor = None) -> models.Page[models.Call]:
    return read.calls(name, run_id, cursor)


@router.get("/tokens")
def tokens(store: Store) -> list[models.Token]:
    with store.read() as db:
        return access.all_tokens(db)


@router.post("/tokens", status_code=201)
def issue_token(request: models.TokenRequest, actor: Operator, store: Store) -> models.NewToken:
    """An agent token for a new name adds that agent."""
    with store.write() as db:
        return access.issue(db, actor, request)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(token_id: Id, actor: Operator, store: Store) -> models.Token:
    with store.write() as db:
        return access.revoke(db, actor, token_id)


@router.get("/audit")
def audit(
    read: Read, agent: IdFilter = None, everything: bool = False, cursor: Cursor = None
) -> models.Page[models.AuditEntry]:
    """Changes and denials, newest first. `everything` adds allowed requests and closes."""
    return read.audit(agent, everything, cursor)
