"""What routes ask for: the database, the caller, and checked parts of the address."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from plan_to_pr.control_plane import access
from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.queries import Queries
from plan_to_pr.governance.protocol import ID_PATTERN


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


Store = Annotated[Database, Depends(_database)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _queries(request: Request, store: Store) -> Iterator[Queries]:
    with store.read() as db:
        yield Queries(db, request.app.state.lost_after)


def _agent(store: Store, bearer: Bearer) -> str:
    return access.authenticate(store, bearer.credentials if bearer else "", "agent").name


def operator(store: Store, bearer: Bearer) -> str:
    secret = bearer.credentials if bearer else ""
    return access.actor_of(access.authenticate(store, secret, "operator"))


Read = Annotated[Queries, Depends(_queries, scope="function")]
CallingAgent = Annotated[str, Depends(_agent)]
Operator = Annotated[str, Depends(operator)]
Id = Annotated[str, Path(pattern=ID_PATTERN)]
IdFilter = Annotated[str | None, Query(pattern=ID_PATTERN)]
Cursor = Annotated[int | None, Query(ge=0, lt=2**63)]
