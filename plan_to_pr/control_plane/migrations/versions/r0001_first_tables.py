"""The first tables, and the triggers that keep the audit log append-only."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_REFUSAL = "the audit log is append-only"


def _totals() -> list[sa.Column[Any]]:
    names = ("calls", "unpriced_calls", "estimated_calls", "tokens", "cost_nanos")
    return [sa.Column(name, sa.BigInteger, nullable=False) for name in names]


def _serial() -> sa.Column[Any]:
    return sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False)


def upgrade() -> None:
    op.create_table(
        "fleet",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("stop_reason", sa.Text),
    )
    op.create_table(
        "agents",
        sa.Column("name", sa.Text, primary_key=True),
        _text("software"),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("last_seen_at", sa.DateTime),
        sa.Column("quarantine_reason", sa.Text),
        sa.Column("daily_budget_nanos", sa.BigInteger),
        sa.Column("monthly_budget_nanos", sa.BigInteger),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("hash", sa.Text, nullable=False),
        _text("role"),
        _text("name"),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("revoked_at", sa.DateTime),
        sa.Index("tokens_by_hash", "hash", unique=True),
    )
    op.create_table(
        "sessions",
        sa.Column("hash", sa.Text, primary_key=True),
        sa.Column("token_id", sa.Text, sa.ForeignKey("tokens.id"), nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "runs",
        _serial(),
        sa.Column("agent", sa.Text, sa.ForeignKey("agents.name"), nullable=False),
        *map(_text, ("id", "command", "repo", "plan")),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("last_seen_at", sa.DateTime, nullable=False),
        sa.Column("closed_at", sa.DateTime),
        sa.Column("outcome", sa.Text),
        sa.Column("exit_code", sa.Integer),
        sa.Column("refusal", sa.Text),
        *_totals(),
        sa.Index("runs_by_id", "agent", "id", unique=True),
        sa.Index("runs_in_order", "agent", "number"),
        sa.Index("runs_still_open", "closed_at", "last_seen_at"),
    )
    op.create_table(
        "calls",
        _serial(),
        sa.Column("run", sa.BigInteger, sa.ForeignKey("runs.number"), nullable=False),
        *map(_text, ("id", "model", "stage")),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("input_tokens", sa.BigInteger),
        sa.Column("output_tokens", sa.BigInteger),
        sa.Column("tokens_estimated", sa.Boolean, nullable=False),
        sa.Column("latency_ms", sa.Double),
        sa.Column("cost_nanos", sa.BigInteger),
        sa.Column("cost_estimated", sa.Boolean, nullable=False),
        sa.Index("calls_by_id", "run", "id", unique=True),
    )
    op.create_table(
        "days",
        sa.Column("agent", sa.Text, sa.ForeignKey("agents.name"), primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        *_totals(),
    )
    op.create_table(
        "audit",
        _serial(),
        sa.Column("at", sa.DateTime, nullable=False),
        *map(_text, ("actor", "action", "agent", "run", "detail")),
        sa.Column("routine", sa.Boolean, nullable=False),
        sa.Index("audit_by_kind", "routine", "number"),
        sa.Index("audit_by_agent", "agent", "routine", "number"),
    )
    op.execute("INSERT INTO fleet (id) VALUES (1)")
    _seal_audit_log()


def _seal_audit_log() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for event in ("UPDATE", "DELETE"):
            op.execute(
                f"CREATE TRIGGER audit_no_{event.lower()} BEFORE {event} ON audit "
                f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
            )
        return
    op.execute(
        "CREATE FUNCTION refuse_audit_change() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN RAISE EXCEPTION '{_REFUSAL}'; END $$"
    )
    op.execute(
        "CREATE TRIGGER audit_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
        "FOR EACH STATEMENT EXECUTE FUNCTION refuse_audit_change()"
    )
