"""What agents report. Each request is one transaction, and is safe to repeat.

Runs are looked up by agent and id together, so no agent can reach another's.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from plan_to_pr.control_plane import audit, policy
from plan_to_pr.control_plane.problems import NotFound
from plan_to_pr.control_plane.schema import TOTALS, agents, calls, days, now, runs, to_nanos
from plan_to_pr.governance.protocol import CallReport, Registration, RunEnd, RunRequest


def _adding_totals(table: sa.Table) -> sa.Update:
    return table.update().values({n: table.c[n] + sa.bindparam(f"more_{n}") for n in TOTALS})


# Built once: making a statement costs more than running it.
_WHO, _WHICH = sa.bindparam("who", type_=sa.Text), sa.bindparam("which", type_=sa.Text)
_THIS_RUN = runs.c.number == sa.bindparam("this_run")
_UPDATE_AGENT = agents.update().where(agents.c.name == _WHO).returning(agents)
_FIND_RUN = runs.select().where(runs.c.agent == _WHO, runs.c.id == _WHICH)
_UPDATE_RUN = runs.update().where(_THIS_RUN)
_FIND_CALL = sa.select(calls.c.number).where(
    calls.c.run == sa.bindparam("run"), calls.c.id == _WHICH
)
_ADD_TO_RUN = _adding_totals(runs).where(_THIS_RUN)
_ADD_TO_DAY = _adding_totals(days).where(days.c.agent == _WHO, days.c.day == sa.bindparam("when"))
_NEW_RUN, _NEW_CALL, _NEW_DAY = runs.insert(), calls.insert(), days.insert()


def register(db: sa.Connection, name: str, about: Registration) -> str:
    """Returns the agent's id, which is the name on its token."""
    software = f"{about.name} {about.version}".strip()
    agent = _seen(db, name)
    if software and software != agent.software:
        db.execute(_UPDATE_AGENT, {"who": name, "software": software}).one()
        audit.record(db, f"agent:{name}", "register", software, agent=name)
    return name


def open_run(db: sa.Connection, name: str, request: RunRequest) -> str | None:
    """Returns the reason to deny. A refused run is kept too."""
    agent = _seen(db, name)
    run = db.execute(_FIND_RUN, {"who": name, "which": request.id}).first()
    reason = policy.decide(db, agent, request.id, request.action or "run")
    if run is None:
        values = request.model_dump(include={"id", "command", "repo", "plan"})
        values |= {"started_at": _believable(request.started_at, agent), "last_seen_at": now()}
        db.execute(_NEW_RUN, {**values, "agent": name, "refusal": reason})
    else:
        _note(db, run, refusal=reason, plan=request.plan or run.plan)
    return reason


def record_call(db: sa.Connection, name: str, run_id: str, call: CallReport) -> str | None:
    """Returns the reason to deny. The call counts either way: the money is spent."""
    agent = _seen(db, name)
    run = _own_run(db, name, run_id)
    if not db.execute(_FIND_CALL, {"run": run.number, "which": call.id}).first():
        _count(db, agent, run.number, call)
    reason = policy.decide(db, agent, run_id, f"call {call.id}")
    _note(db, run, refusal=reason)
    return reason


def close_run(db: sa.Connection, name: str, run_id: str, end: RunEnd) -> None:
    agent = _seen(db, name)
    run = _own_run(db, name, run_id)
    if run.closed_at is not None:
        return
    outcome = end.outcome or {None: "closed", 0: "done"}.get(end.exit_code, "failed")
    at = run.last_seen_at if outcome == "lost" else _believable(end.at, agent)
    _note(db, run, closed_at=max(at, run.started_at), outcome=outcome, exit_code=end.exit_code)
    audit.record(db, f"agent:{name}", "close", outcome, agent=name, run=run_id)


def _seen(db: sa.Connection, name: str) -> Any:
    """Also locks the agent's row, so that its requests take turns across all workers."""
    return db.execute(_UPDATE_AGENT, {"who": name, "last_seen_at": now()}).one()


def _own_run(db: sa.Connection, name: str, run_id: str) -> Any:
    run = db.execute(_FIND_RUN, {"who": name, "which": run_id}).first()
    if run is None:
        raise NotFound(f"Agent {name} has no run {run_id}. Open it with POST /v1/runs.")
    return run


def _note(db: sa.Connection, run: Any, **values: object) -> None:
    if run.closed_at is None:
        db.execute(_UPDATE_RUN, {"this_run": run.number, "last_seen_at": now(), **values})


def _count(db: sa.Connection, agent: Any, run_number: int, call: CallReport) -> None:
    at, cost = _believable(call.at, agent), to_nanos(call.cost_usd)
    values = call.model_dump(exclude={"cost_usd"})
    db.execute(_NEW_CALL, {**values, "run": run_number, "at": at, "cost_nanos": cost})
    totals = {
        "calls": 1,
        "unpriced_calls": int(cost is None),
        "estimated_calls": int(call.tokens_estimated or call.cost_estimated),
        "tokens": (call.input_tokens or 0) + (call.output_tokens or 0),
        "cost_nanos": cost or 0,
    }
    more = {f"more_{name}": amount for name, amount in totals.items()}
    db.execute(_ADD_TO_RUN, {"this_run": run_number, **more})
    if not db.execute(_ADD_TO_DAY, {"who": agent.name, "when": at.date(), **more}).rowcount:
        db.execute(_NEW_DAY, {"agent": agent.name, "day": at.date(), **totals})


def _believable(claimed: datetime | None, agent: Any) -> datetime:
    """A late report keeps its own time. One from a wrong clock gets ours."""
    if claimed and agent.created_at <= claimed <= now():
        return claimed.astimezone(UTC)
    return now()
