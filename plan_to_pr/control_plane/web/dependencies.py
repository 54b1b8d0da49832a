"""What routes ask for: the database, the caller, and checked parts of the address."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from fastapi import Depends, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from plan_to_pr.control_plane import access
from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.queries import Queries
from plan_to_pr.governance.protocol import ID_PATTERN

Rest = ParamSpec("Rest")
Result = TypeVar("Result")


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


Store = Annotated[Database, Depends(_database)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _queries(request: Request, store: Store) -> Iterator[Queries]:
    with store.read() as db:
        yield Queries(db, request.app.state.lost_after)


@dataclass
class CallingAgent:
    store: Database
    secret: str

    async def transact(
        self,
        work: Callable[Concatenate[sa.Connection, str, Rest], Result],
        *args: Rest.args,
        **kwargs: Rest.kwargs,
    ) -> Result:
        """Check the token and do the work in one trip to a thread: trips cost more than SQL."""

        def checked() -> Result:
            name = access.authenticate(self.store, self.secret, "agent").name
            with self.store.write() as db:
                return work(db, name, *args, **kwargs)

        return await run_in_threadpool(checked)


async def _caller(store: Store, bearer: Bearer) -> CallingAgent:
    return CallingAgent(store, bearer.credentials if bearer else "")


def operator(store: Store, bearer: Bearer) -> str:
    secret = bearer.credentials if bearer else ""
    return access.actor_of(access.authenticate(store, secret, "operator"))


Read = Annotated[Queries, Depends(_queries, scope="function")]
Caller = Annotated[CallingAgent, Depends(_caller)]
Operator = Annotated[str, Depends(operator)]
Id = Annotated[str, Path(pattern=ID_PATTERN)]
IdFilter = Annotated[str | None, Query(pattern=ID_PATTERN)]
Cursor = Annotated[int | None, Query(ge=0, lt=2**63)]
