"""The rules that say no, and the operators' changes to them."""

from typing import Any

import sqlalchemy as sa

from plan_to_pr.control_plane import audit
from plan_to_pr.control_plane.models import Budget
from plan_to_pr.control_plane.problems import NotFound
from plan_to_pr.control_plane.schema import NANOS_PER_USD, agents, days, fleet, now, to_nanos

_STANDING = sa.select(
    sa.select(fleet.c.stop_reason).scalar_subquery(),
    sa.func.sum(sa.case((days.c.day == sa.bindparam("today"), days.c.cost_nanos), else_=0)),
    sa.func.sum(days.c.cost_nanos),
).where(days.c.agent == sa.bindparam("agent"), days.c.day >= sa.bindparam("first"))


def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def refusal(agent: Any, stop_reason: str | None, today_nanos: int, month_nanos: int) -> str | None:
    """Why this row of `agents` may not go on, if it may not."""
    if agent.quarantine_reason is not None:
        return f"Agent {agent.name} is quarantined: {agent.quarantine_reason}"
    if stop_reason is not None:
        return f"The whole fleet is stopped: {stop_reason}"
    for period, spent, limit, renewal in (
        ("monthly", month_nanos, agent.monthly_budget_nanos, "on the 1st (UTC)"),
        ("daily", today_nanos, agent.daily_budget_nanos, "at 00:00 UTC"),
    ):
        if limit is not None and spent >= limit:
            return (
                f"Agent {agent.name} has spent {dollars(spent / NANOS_PER_USD)} of its {period} "
                f"budget of {dollars(limit / NANOS_PER_USD)}, which renews {renewal}."
            )
    return None


def decide(db: sa.Connection, agent: Any, run_id: str, about: str) -> str | None:
    """The reason to deny, or None to allow. Either is logged."""
    today = now().date()
    period = {"agent": agent.name, "today": today, "first": today.replace(day=1)}
    stop_reason, spent_today, spent_month = db.execute(_STANDING, period).one()
    reason = refusal(agent, stop_reason, int(spent_today or 0), int(spent_month or 0))
    action, detail = ("deny", f"{about}: {reason}") if reason else ("allow", about)
    audit.record(db, f"agent:{agent.name}", action, detail, agent=agent.name, run=run_id)
    return reason


def quarantine(db: sa.Connection, actor: str, agent: str, reason: str) -> None:
    _change(db, agent, quarantine_reason=reason)
    audit.record(db, actor, "quarantine", reason, agent=agent)


def release(db: sa.Connection, actor: str, agent: str, reason: str) -> None:
    _change(db, agent, quarantine_reason=None)
    audit.record(db, actor, "release", reason, agent=agent)


def set_budget(db: sa.Connection, actor: str, agent: str, budget: Budget) -> None:
    limits = budget.daily_usd, budget.monthly_usd
    daily, monthly = map(to_nanos, limits)
    _change(db, agent, daily_budget_nanos=daily, monthly_budget_nanos=monthly)
    words = ["no limit" if limit is None else dollars(limit) for limit in limits]
    audit.record(db, actor, "set budget", f"{words[0]} a day, {words[1]} a month", agent=agent)


def stop_fleet(db: sa.Connection, actor: str, reason: str) -> None:
    db.execute(fleet.update().values(stop_reason=reason))
    audit.record(db, actor, "stop fleet", reason)


def resume_fleet(db: sa.Connection, actor: str, reason: str) -> None:
    db.execute(fleet.update().values(stop_reason=None))
    audit.record(db, actor, "resume fleet", reason)


def _change(db: sa.Connection, agent: str, **values: object) -> None:
    if not db.execute(agents.update().where(agents.c.name == agent).values(**values)).rowcount:
        raise NotFound(f"There is no agent {agent}.")
