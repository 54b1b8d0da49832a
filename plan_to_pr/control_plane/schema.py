"""The tables as they are today. Any change here needs a new migration."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

NANOS_PER_USD = 10**9


class UtcTime(sa.TypeDecorator[datetime]):
    """Stored without a zone, which SQLite would drop."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def to_nanos(usd: float | None) -> int | None:
    """Money is whole billionths of a dollar, so that sums are exact."""
    return None if usd is None else round(usd * NANOS_PER_USD)


def to_usd(nanos: int | None) -> float | None:
    return None if nanos is None else nanos / NANOS_PER_USD


# Kept for each run and each agent's day, so that no page or decision has to add up calls.
TOTALS = ("calls", "unpriced_calls", "estimated_calls", "tokens", "cost_nanos")


def _totals() -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.BigInteger, nullable=False, default=0) for name in TOTALS]


def _serial() -> sa.Column[Any]:
    return sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, default="")


metadata = sa.MetaData()

fleet = sa.Table(
    "fleet",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("stop_reason", sa.Text),
)
agents = sa.Table(
    "agents",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    _text("software"),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("last_seen_at", UtcTime),
    sa.Column("quarantine_reason", sa.Text),
    sa.Column("daily_budget_nanos", sa.BigInteger),
    sa.Column("monthly_budget_nanos", sa.BigInteger),
)
tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("hash", sa.Text, nullable=False),
    _text("role"),
    _text("name"),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("revoked_at", UtcTime),
    sa.Index("tokens_by_hash", "hash", unique=True),
)
sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("hash", sa.Text, primary_key=True),
    sa.Column("token_id", sa.Text, sa.ForeignKey("tokens.id"), nullable=False),
    sa.Column("expires_at", UtcTime, nullable=False),
)
runs = sa.Table(
    "runs",
    metadata,
    _serial(),
    sa.Column("agent", sa.Text, sa.ForeignKey("agents.name"), nullable=False),
    *map(_text, ("id", "command", "repo", "plan")),
    sa.Column("started_at", UtcTime, nullable=False),
    sa.Column("last_seen_at", UtcTime, nullable=False),
    sa.Column("closed_at", UtcTime),
    sa.Column("outcome", sa.Text),
    sa.Column("exit_code", sa.Integer),
    sa.Column("refusal", sa.Text),
    *_totals(),
    sa.Index("runs_by_id", "agent", "id", unique=True),
    sa.Index("runs_in_order", "agent", "number"),
    sa.Index("runs_still_open", "closed_at", "last_seen_at"),
)
calls = sa.Table(
    "calls",
    metadata,
    _serial(),
    sa.Column("run", sa.BigInteger, sa.ForeignKey("runs.number"), nullable=False),
    *map(_text, ("id", "model", "stage")),
    sa.Column("at", UtcTime, nullable=False),
    sa.Column("input_tokens", sa.BigInteger),
    sa.Column("output_tokens", sa.BigInteger),
    sa.Column("tokens_estimated", sa.Boolean, nullable=False),
    sa.Column("latency_ms", sa.Double),
    sa.Column("cost_nanos", sa.BigInteger),
    sa.Column("cost_estimated", sa.Boolean, nullable=False),
    sa.Index("calls_by_id", "run", "id", unique=True),
)
days = sa.Table(
    "days",
    metadata,
    sa.Column("agent", sa.Text, sa.ForeignKey("agents.name"), primary_key=True),
    sa.Column("day", sa.Date, primary_key=True),
    *_totals(),
)
audit = sa.Table(
    "audit",
    metadata,
    _serial(),
    sa.Column("at", UtcTime, nullable=False),
    *map(_text, ("actor", "action", "agent", "run", "detail")),
    sa.Column("routine", sa.Boolean, nullable=False),
    sa.Index("audit_by_kind", "routine", "number"),
    sa.Index("audit_by_agent", "agent", "routine", "number"),
)
