"""Starting the server, and what an operator can do without it."""

import os
import socket
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta

import uvicorn
from fastapi import FastAPI
from pydantic import ValidationError

from plan_to_pr.control_plane import access
from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.models import NewToken, TokenRequest
from plan_to_pr.control_plane.web.app import create_app
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.validation import describe_invalid

# Workers are new processes, so their settings travel in the environment.
_DATABASE, _LOST_AFTER = "_CONTROL_PLANE_DATABASE", "_CONTROL_PLANE_LOST_AFTER"


@dataclass
class Server:
    """Listening and migrated, but not yet answering."""

    url: str
    database: Database
    first_tokens: list[NewToken]
    listener: socket.socket

    def run(self, workers: int, lost_after_minutes: float) -> None:
        url = self.database.url
        is_file = url.drivername == "sqlite"
        os.environ[_DATABASE] = self.database.name if is_file else url.render_as_string(False)
        os.environ[_LOST_AFTER] = str(lost_after_minutes)
        uvicorn.run(
            f"{__name__}:worker_app",
            factory=True,
            fd=self.listener.fileno(),
            workers=workers,
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=10,
            # Longer than clients keep an idle connection, so that none is closed under them.
            timeout_keep_alive=75,
            timeout_worker_healthcheck=60,
        )


def prepare(place: str | None, host: str, port: int) -> Server:
    # The port comes first: tokens made by a start that then failed would never be shown.
    listener = _listen(host, port)
    with closing(Database(place)) as database:
        database.migrate()
        with database.write() as db:
            first_tokens = access.issue_first(db)
    shown = f"[{host}]" if ":" in host else host
    return Server(f"http://{shown}:{listener.getsockname()[1]}", database, first_tokens, listener)


def issue_token(place: str | None, role: str, name: str) -> NewToken:
    try:
        request = TokenRequest.model_validate({"role": role, "name": name})
    except ValidationError as error:
        raise UsageError(f"{describe_invalid(error)}.", "Choose another name.") from None
    with closing(Database(place)) as database:
        database.migrate()
        with database.write() as db:
            return access.issue(db, "command line", request)


def worker_app() -> FastAPI:
    lost_after = timedelta(minutes=float(os.environ[_LOST_AFTER]))
    return create_app(Database(os.environ[_DATABASE]), lost_after)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        raise UsageError(
            f"Cannot listen on {host} port {port}: {error}.", "Choose another --port or --host."
        ) from None
    # Connections inherit this. Without it each answer waits 40 ms between its head and body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
