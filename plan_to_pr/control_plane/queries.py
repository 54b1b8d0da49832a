"""What operators read. Nothing here adds up calls, so no page slows as they pile up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from plan_to_pr.control_plane import policy
from plan_to_pr.control_plane.models import (
    Agent,
    AgentDetail,
    AgentState,
    AuditEntry,
    Budget,
    Call,
    Day,
    Fleet,
    Item,
    Page,
    Run,
    Totals,
)
from plan_to_pr.control_plane.problems import NotFound
from plan_to_pr.control_plane.schema import (
    TOTALS,
    agents,
    audit,
    calls,
    days,
    fleet,
    now,
    runs,
    to_usd,
)

PAGE_SIZE = 50
_DAYS_SHOWN = 30


class Queries:
    def __init__(self, db: sa.Connection, lost_after: timedelta) -> None:
        self._db = db
        self._today, self._silent_since = now().date(), now() - lost_after
        self._first_of_month = self._today.replace(day=1)

    def fleet(self) -> Fleet:
        spend = self._recent_days(sa.true())
        return Fleet(
            stop_reason=self.stop_reason(),
            today=Totals(**_priced(_sum(spend, self._today))),
            month=Totals(**_priced(_sum(spend, self._first_of_month))),
            days=self._chart(spend),
            agents=self._agents(sa.true(), spend),
        )

    def stop_reason(self) -> str | None:
        reason: str | None = self._db.scalar(sa.select(fleet.c.stop_reason))
        return reason

    def agent(self, name: str) -> AgentDetail:
        spend = self._recent_days(days.c.agent == name)
        if not (found := self._agents(agents.c.name == name, spend)):
            raise NotFound(f"There is no agent {name}.")
        return AgentDetail(**dict(found[0]), days=self._chart(spend))

    def runs(self, agent: str, cursor: int | None) -> Page[Run]:
        if not self._db.execute(agents.select().filter_by(name=agent)).first():
            raise NotFound(f"There is no agent {agent}.")
        return self._page(runs.select().filter_by(agent=agent), cursor, self._run)

    def run(self, agent: str, run_id: str) -> Run:
        return self._run(self._run_row(agent, run_id))

    def calls(self, agent: str, run_id: str, cursor: int | None) -> Page[Call]:
        query = calls.select().filter_by(run=self._run_row(agent, run_id).number)
        return self._page(query, cursor, lambda row: Call(**_priced(row._asdict())), newest=False)

    def audit(self, agent: str | None, everything: bool, cursor: int | None) -> Page[AuditEntry]:
        query = audit.select() if everything else audit.select().filter_by(routine=False)
        query = query.filter_by(agent=agent) if agent else query
        return self._page(query, cursor, lambda row: AuditEntry(**row._asdict()))

    def _page(
        self, query: Any, cursor: int | None, convert: Callable[[Any], Item], newest: bool = True
    ) -> Page[Item]:
        number = query.selected_columns.number
        if cursor is not None:
            query = query.where(number < cursor if newest else number > cursor)
        query = query.order_by(number.desc() if newest else number).limit(PAGE_SIZE + 1)
        rows = self._db.execute(query).all()
        more = rows[PAGE_SIZE - 1].number if len(rows) > PAGE_SIZE else None
        return Page(items=[convert(row) for row in rows[:PAGE_SIZE]], next=more)

    def _recent_days(self, which: sa.ColumnElement[bool]) -> Sequence[Any]:
        since = min(self._first_of_month, self._today - timedelta(_DAYS_SHOWN - 1))
        query = sa.select(days.c.agent, days.c.day, *days.c[TOTALS])
        return self._db.execute(query.where(which, days.c.day >= since)).all()

    def _chart(self, spend: Sequence[Any]) -> list[Day]:
        by_day = _grouped(spend, "day")
        shown = [self._today - timedelta(back) for back in reversed(range(_DAYS_SHOWN))]
        return [Day(day=day, **_priced(_sum(by_day[day], day))) for day in shown]

    def _agents(self, which: sa.ColumnElement[bool], spend: Sequence[Any]) -> list[Agent]:
        by_agent, stop_reason = _grouped(spend, "agent"), self.stop_reason()
        live = runs.c.closed_at.is_(None) & (runs.c.last_seen_at > self._silent_since)
        query = sa.select(runs.c.agent).where(live, runs.c.refusal.is_(None))
        running = Counter(self._db.scalars(query))
        rows = self._db.execute(agents.select().where(which).order_by(agents.c.name))
        return [self._agent(r, by_agent[r.name], stop_reason, running[r.name]) for r in rows]

    def _agent(self, row: Any, spend: list[Any], stop_reason: str | None, running: int) -> Agent:
        today, month = _sum(spend, self._today), _sum(spend, self._first_of_month)
        refusal = policy.refusal(row, stop_reason, today["cost_nanos"], month["cost_nanos"])
        states: dict[AgentState, object] = {
            "quarantined": row.quarantine_reason,
            "stopped": stop_reason,
            "over budget": refusal,
            "running": running,
        }
        daily, monthly = to_usd(row.daily_budget_nanos), to_usd(row.monthly_budget_nanos)
        return Agent(
            **row._asdict(),
            state=next((state for state, holds in states.items() if holds), "idle"),
            refusal=refusal,
            running=running,
            budget=Budget(daily_usd=daily, monthly_usd=monthly),
            today=Totals(**_priced(today)),
            month=Totals(**_priced(month)),
        )

    def _run_row(self, agent: str, run_id: str) -> Any:
        row = self._db.execute(runs.select().filter_by(agent=agent, id=run_id)).first()
        if row is None:
            raise NotFound(f"Agent {agent} has no run {run_id}.")
        return row

    def _run(self, row: Any) -> Run:
        unclosed = "running" if row.last_seen_at > self._silent_since else "lost"
        state = row.outcome or ("refused" if row.refusal else unclosed)
        return Run(**_priced(row._asdict()), state=state)


def _grouped(rows: Sequence[Any], column: str) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return groups


def _sum(rows: Sequence[Any], since: date) -> dict[str, int]:
    amounts = [totals for _agent, day, *totals in rows if day >= since]
    return {name: sum(totals[at] for totals in amounts) for at, name in enumerate(TOTALS)}


def _priced(values: dict[str, Any]) -> dict[str, Any]:
    return {**values, "cost_usd": to_usd(values["cost_nanos"])}
