"""The four requests of the protocol. Each answers only after its transaction has committed."""

from fastapi import APIRouter

from plan_to_pr.control_plane import intake
from plan_to_pr.control_plane.problems import Forbidden
from plan_to_pr.control_plane.web.dependencies import CallingAgent, Id, Store
from plan_to_pr.governance.protocol import (
    Allowed,
    CallReport,
    Closed,
    Denied,
    Registered,
    Registration,
    RunAllowed,
    RunEnd,
    RunRequest,
)

router = APIRouter(
    prefix="/v1",
    tags=["agents"],
    responses={
        401: {"model": Denied, "description": "The token is not valid; nothing was recorded."},
        403: {"model": Denied, "description": "Recorded, and policy says stop."},
    },
)


@router.post("/agents")
def register(about: Registration, agent: CallingAgent, store: Store) -> Registered:
    """Say hello. The token, not the name sent, decides which agent this is."""
    with store.write() as db:
        intake.register(db, agent, about)
    return Registered(id=agent)


@router.post("/runs")
def open_run(request: RunRequest, agent: CallingAgent, store: Store) -> RunAllowed:
    """Ask before anything is done, and again before each model call or outside write."""
    with store.write() as db:
        reason = intake.open_run(db, agent, request)
    if reason:
        raise Forbidden(reason)
    return RunAllowed(id=request.id, decision="allow")


@router.post("/runs/{run_id}/calls")
def report_call(run_id: Id, call: CallReport, agent: CallingAgent, store: Store) -> Allowed:
    """Report a model call. It is counted even when the answer is a denial."""
    with store.write() as db:
        reason = intake.record_call(db, agent, run_id, call)
    if reason:
        raise Forbidden(reason)
    return Allowed(decision="allow")


@router.post("/runs/{run_id}/close")
def close_run(run_id: Id, end: RunEnd, agent: CallingAgent, store: Store) -> Closed:
    """End the run, on failure too. Policy never refuses this."""
    with store.write() as db:
        intake.close_run(db, agent, run_id, end)
    return Closed()
