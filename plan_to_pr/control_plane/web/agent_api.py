"""The four requests of the protocol. Each answers only after its transaction has committed."""

from fastapi import APIRouter

from plan_to_pr.control_plane import intake
from plan_to_pr.control_plane.problems import Forbidden
from plan_to_pr.control_plane.web.dependencies import Caller, Id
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
async def register(about: Registration, caller: Caller) -> Registered:
    """Say hello. The token, not the name sent, decides which agent this is."""
    return Registered(id=await caller.transact(intake.register, about))


@router.post("/runs")
async def open_run(request: RunRequest, caller: Caller) -> RunAllowed:
    """Ask before anything is done, and again before each model call or outside write."""
    if reason := await caller.transact(intake.open_run, request):
        raise Forbidden(reason)
    return RunAllowed(id=request.id, decision="allow")


@router.post("/runs/{run_id}/calls")
async def report_call(run_id: Id, call: CallReport, caller: Caller) -> Allowed:
    """Report a model call. It is counted even when the answer is a denial."""
    if reason := await caller.transact(intake.record_call, run_id, call):
        raise Forbidden(reason)
    return Allowed(decision="allow")


@router.post("/runs/{run_id}/close")
async def close_run(run_id: Id, end: RunEnd, caller: Caller) -> Closed:
    """End the run, on failure too. Policy never refuses this."""
    await caller.transact(intake.close_run, run_id, end)
    return Closed()
