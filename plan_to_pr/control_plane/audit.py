"""The append-only log. Each entry shares a transaction with what it records."""

import sqlalchemy as sa

from plan_to_pr.control_plane.schema import audit, now

_APPEND = audit.insert()
_ROUTINE = ("allow", "close")


def record(
    db: sa.Connection, actor: str, action: str, detail: str = "", *, agent: str = "", run: str = ""
) -> None:
    entry = {"actor": actor, "action": action, "detail": detail, "agent": agent, "run": run}
    db.execute(_APPEND, {**entry, "at": now(), "routine": action in _ROUTINE})
