import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import timedelta

import httpx2
import pytest
from typer.testing import CliRunner

from plan_to_pr.cli.app import app
from plan_to_pr.control_plane.queries import Queries
from plan_to_pr.control_plane.server import prepare
from tests.support.tools import require_tool


@contextmanager
def serving(world, *flags):
    with world.start("serve", "--port", "0", *flags, text=True, start_new_session=True) as server:
        try:
            yield server
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def serve(*words, expect=0, **environment):
    """In this process, where the server's imports are already paid for."""
    result = CliRunner().invoke(app, ["serve", *map(str, words)], env=environment)
    assert result.exit_code == expect, result.output
    return result


def ask(method, url, token):
    headers = {"Authorization": f"Bearer {token}"}
    answer = httpx2.request(method, url, headers=headers, trust_env=False, timeout=120)
    return answer.raise_for_status().json()


def test_the_first_start_says_how_to_sign_in_and_a_kill_loses_nothing(world):
    with serving(world) as server:
        welcome = ""
        while "serve token" not in welcome and (line := server.stdout.readline()):
            welcome += line
        url = re.search(r"http://127\.0\.0\.1:\d+", welcome)[0]
        operator, agent = re.findall(r"ptp_\w+", welcome)
        run = ask("POST", f"{url}/v1/runs", agent)["id"]
        ask("POST", f"{url}/v1/runs/{run}/calls", agent)
        assert ask("GET", f"{url}/v1/operator/fleet", operator)["month"]["calls"] == 1

    [database] = world.home.rglob("control-plane.db")
    again = prepare(str(database), "127.0.0.1", 0)
    with again.listener, closing(again.database), again.database.read() as db:
        assert again.first_tokens == []
        assert Queries(db, timedelta(minutes=30)).fleet().month.calls == 1
    assert database.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("place", ["postgresql"], indirect=True)
def test_several_workers_serve_postgresql_with_a_token_made_offline(world, place):
    token = serve("token", "Night", CONTROL_PLANE_DATABASE=place).stdout.strip()
    with serving(world, "--json", "--workers", "2", "--database", place) as server:
        facts = json.loads(server.stdout.readline())
        assert facts.keys() == {"ok", "url", "database"}
        [entry] = ask("GET", f"{facts['url']}/v1/operator/audit", token)["items"]
    assert entry["actor"] == "command line"
    assert entry["detail"].endswith("operator:night")


def test_a_start_that_fails_names_the_cause_and_uses_up_no_token(tmp_path):
    file = tmp_path / "plane.db"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = serve("--port", taken.getsockname()[1], "--database", file, expect=2)
    assert "--port" in result.stderr
    assert not file.exists()

    file.write_text("Someone's notes\n")
    result = serve("--port", 0, "--database", file, "--json", expect=2)
    assert "not a database" in json.loads(result.stdout)["error"]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Someone's notes\n"]


def test_without_the_extra_serve_names_it_and_the_rest_never_imports_it():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['fastapi', 'sqlalchemy', 'uvicorn']))\n"
        "import plan_to_pr.cli.invocation, plan_to_pr.cli.app as cli; cli.main()"
    )
    result = subprocess.run([sys.executable, "-c", script, "serve"], capture_output=True, text=True)
    assert result.returncode == 2
    assert "plan-to-pr[server]" in result.stderr


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_a_missing_program_skips_but_fails_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="get it") as caught:
        require_tool("no-such-program", install="get it")
    assert caught.type is outcome.Exception


def test_a_bug_in_serve_exits_70_with_a_log(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("plan_to_pr.control_plane.server.issue_token", lambda *_: 1 / 0)
    serve("token", expect=70)
    assert "ZeroDivisionError" in next(tmp_path.glob("*.log")).read_text()
