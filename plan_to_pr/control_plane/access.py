"""Tokens and console sessions. Both are long and random, so a plain SHA-256 stores them safely."""

import hashlib
import secrets
from datetime import timedelta

import sqlalchemy as sa

from plan_to_pr.control_plane import audit
from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.models import NewToken, Role, Token, TokenRequest
from plan_to_pr.control_plane.problems import (
    Conflict,
    Forbidden,
    NotFound,
    Problem,
    Unauthenticated,
)
from plan_to_pr.control_plane.schema import agents, fleet, now, sessions, tokens

SESSION_LENGTH = timedelta(hours=12)

_BY_HASH = tokens.select().where(tokens.c.hash == sa.bindparam("hash"))
_LIVE_OPERATORS = sa.select(tokens.c.id).where(
    tokens.c.role == "operator", tokens.c.revoked_at.is_(None)
)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()


def _take_turn(db: sa.Connection) -> None:
    """Token changes look before they write, so they go one at a time."""
    db.execute(fleet.select().with_for_update())


def actor_of(token: Token) -> str:
    return f"{token.role}:{token.name}"


def issue(db: sa.Connection, actor: str, request: TokenRequest) -> NewToken:
    """An agent is its name here: a second token for that name is the same agent."""
    _take_turn(db)
    role, name = request.role, request.name
    agent = name if role == "agent" else ""
    if agent and not db.execute(agents.select().where(agents.c.name == name)).first():
        db.execute(agents.insert().values(name=name, created_at=now()))
    token = Token(id=secrets.token_hex(6), role=role, name=name, created_at=now())
    secret = f"ptp_{role}_{secrets.token_hex(24)}"
    db.execute(tokens.insert().values(**token.model_dump(), hash=_hash(secret)))
    audit.record(db, actor, "issue token", f"{token.id} for {actor_of(token)}", agent=agent)
    return NewToken(**token.model_dump(), token=secret)


def issue_first(db: sa.Connection) -> list[NewToken]:
    """An operator's token and an agent's, or nothing if this is not the first start."""
    _take_turn(db)
    if db.execute(_LIVE_OPERATORS).first():
        return []
    wanted = TokenRequest(role="operator", name="admin"), TokenRequest(role="agent", name="default")
    return [issue(db, "server", request) for request in wanted]


def revoke(db: sa.Connection, actor: str, token_id: str) -> Token:
    _take_turn(db)
    row = db.execute(tokens.select().where(tokens.c.id == token_id)).first()
    if row is None:
        raise NotFound(f"There is no token {token_id}.")
    token = Token(**row._asdict())
    if db.scalars(_LIVE_OPERATORS).all() == [token_id]:
        raise Conflict("This is the last operator token. Issue another one first.")
    if not token.revoked_at:
        token.revoked_at = now()
        db.execute(tokens.update().filter_by(id=token_id).values(revoked_at=token.revoked_at))
        agent = token.name if token.role == "agent" else ""
        audit.record(db, actor, "revoke token", f"{token_id} of {actor_of(token)}", agent=agent)
    return token


def all_tokens(db: sa.Connection) -> list[Token]:
    order = tokens.c.revoked_at.is_not(None), tokens.c.role.desc(), tokens.c.name, tokens.c.id
    return [Token(**row._asdict()) for row in db.execute(tokens.select().order_by(*order))]


def authenticate(database: Database, secret: str, role: Role) -> Token:
    with database.read() as db:
        row = db.execute(_BY_HASH, {"hash": _hash(secret)}).first()
    if row is None:
        # Not logged: anyone could fill the disk that way.
        raise Unauthenticated("This token is not known." if secret else "A token is needed.")
    token = Token(**row._asdict())
    if token.revoked_at is None and token.role == role:
        return token
    problem: Problem = Forbidden("This needs an operator token, not an agent's.")
    if token.revoked_at:
        problem = Unauthenticated("This token was revoked.")
    elif role == "agent":
        # Not 403, which tells an agent that its report was recorded.
        problem = Unauthenticated("This needs an agent token, not an operator's.")
    with database.write() as db:
        agent = token.name if token.role == "agent" else ""
        audit.record(db, actor_of(token), "deny", str(problem), agent=agent)
    raise problem


def sign_in(db: sa.Connection, token: Token) -> str:
    secret = secrets.token_urlsafe(32)
    db.execute(sessions.delete().where(sessions.c.expires_at < now()))
    session = {"hash": _hash(secret), "token_id": token.id, "expires_at": now() + SESSION_LENGTH}
    db.execute(sessions.insert(), session)
    audit.record(db, actor_of(token), "sign in")
    return secret


def sign_out(db: sa.Connection, secret: str) -> None:
    db.execute(sessions.delete().where(sessions.c.hash == _hash(secret)))


def signed_in(db: sa.Connection, secret: str) -> Token | None:
    query = sa.select(tokens).join(sessions).where(sessions.c.hash == _hash(secret))
    query = query.where(sessions.c.expires_at > now(), tokens.c.revoked_at.is_(None))
    row = db.execute(query).first()
    return None if row is None else Token(**row._asdict())
