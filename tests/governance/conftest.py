import socket
import threading
from contextlib import closing
from datetime import timedelta
from uuid import uuid4

import httpx2
import psycopg
import pytest
import uvicorn

from plan_to_pr.control_plane import access
from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.web.app import create_app
from tests.governance.plane import Plane
from tests.governance.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def place(request, tmp_path):
    """An empty database of each kind, as `--database` takes it."""
    if request.param == "sqlite":
        return str(tmp_path / "plane.db")
    url, schema = request.getfixturevalue("postgres"), f"s{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    return f"{url}&options=-csearch_path%3D{schema}"


@pytest.fixture(scope="session")
def running_app():
    """One real server on loopback. Each test gives it a new database."""
    app = create_app(None, timedelta(minutes=30))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_keep_alive=600))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        with httpx2.Client(base_url=url, trust_env=False, timeout=60) as http:
            yield app, url, http
        server.should_exit = True
        thread.join()


@pytest.fixture
def plane(running_app, place):
    app, url, http = running_app
    with closing(Database(place)) as database:
        database.migrate()
        with database.write() as db:
            operator, agent = access.issue_first(db)
        app.state.database = database
        http.cookies.clear()
        yield Plane(url, http, database, operator.token, agent.token)
