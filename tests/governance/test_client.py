import socket
import subprocess
import sys

import pytest

from plan_to_pr.core.errors import Refused, TryLater, UsageError, WorkFailed
from plan_to_pr.governance.client import GovernedRun
from tests.governance.minimal import minimal_server
from tests.governance.plane import model_call, only_sqlite

OUTAGES = [
    "hang",
    "trickle",
    "hang up",
    (503, '{"decision": "deny"}'),
    (200, "<html>Welcome</html>"),
    (200, "[]"),
    (200, '{"decision": "perhaps"}'),
    (302, ""),
    (404, "{}"),
]


@pytest.fixture
def server():
    with minimal_server() as server:
        yield server


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def governed(tmp_path, warnings):
    def start(url, token="t", **options):
        options = {"timeout_seconds": 30, "outbox": tmp_path / "outbox", **options}
        return GovernedRun(url, token, command="execute", warn=warnings.append, **options)

    return start


def work(governed_run, calls=2):
    with governed_run as run:
        for _ in range(calls):
            run.check("model call")
            run.report(model_call())


def test_it_speaks_the_protocol_in_order_and_sends_figures_only(server, governed, tmp_path):
    work(governed(server.url + "/", " t\r\n"), calls=1)
    assert server.kinds == ["agents", "runs", "runs", "calls", "close"]
    assert server.authorization == "Bearer t"
    assert len({body["id"] for body in server.bodies("runs")}) == 1
    figures = {"stage": "code", "latency_ms": 1500, "input_tokens": 1200, "cost_usd": 0.25}
    assert server.bodies("calls")[0].items() >= figures.items()
    assert "private" not in str(server.requests)
    assert list(tmp_path.glob("outbox/*/*")) == []


@pytest.mark.parametrize(
    ("error", "outcome"), [(WorkFailed("no"), "failed"), (KeyboardInterrupt(), "interrupted")]
)
def test_a_run_that_fails_is_closed_too(server, governed, error, outcome):
    with pytest.raises(type(error)), governed(server.url):
        raise error
    assert server.bodies("close")[0]["outcome"] == outcome


@pytest.mark.parametrize(
    ("kind", "answer", "reason"),
    [
        ("runs", (403, '{"decision": "deny", "reason": "held\\u001b[2J"}'), "held$"),
        ("runs", (200, '{"decision": "deny", "reason": "held"}'), "held"),
        ("agents", (401, "<html>"), "HTTP 401"),
        ("all", (403, ""), "HTTP 403"),
    ],
)
def test_any_refusal_stops_the_run_before_it_begins(
    server, governed, tmp_path, kind, answer, reason
):
    server.faults[kind] = answer
    with pytest.raises(Refused, match=reason) as caught, governed(server.url):
        pytest.fail("The work began.")
    assert caught.value.exit_code == 5
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("fault", OUTAGES, ids=str)
def test_an_outage_warns_once_and_its_reports_arrive_later(server, governed, warnings, fault):
    server.faults["all"] = fault
    slow = fault in ("hang", "trickle")
    work(governed(server.url, timeout_seconds=0.3 if slow else 30))
    assert len(warnings) == 1
    assert f"control plane at {server.url} is unavailable" in warnings[0]
    assert not slow or len(server.requests) <= 1

    server.faults.clear()
    for _ in range(2):
        work(governed(server.url), calls=0)
    assert len(server.bodies("calls")) == 2
    assert [body["outcome"] for body in server.bodies("close")] == ["done"] * 3


def test_no_connection_warns_or_stops_as_configured(governed, warnings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TryLater, match="no connection"), governed(url, on_outage="stop"):
            pytest.fail("The work began.")
        assert warnings == []
        work(governed(url))
    assert len(warnings) == 1


def test_a_report_whose_answer_was_lost_is_sent_again_with_its_id(server, governed):
    server.faults["calls"] = "hang up"
    with pytest.raises(TryLater):
        work(governed(server.url, on_outage="stop"))
    server.faults.clear()
    work(governed(server.url), calls=0)
    first, *again = server.bodies("calls")
    assert again and all(body == first for body in again)


def test_governance_resumes_when_the_server_returns_in_mid_run(server, governed, monkeypatch):
    monkeypatch.setattr("plan_to_pr.governance.client._PATIENCE", 0)
    server.faults["all"] = (500, "")
    with pytest.raises(Refused, match="held"), governed(server.url) as run:
        run.report(model_call())
        server.faults = {"runs": (403, '{"decision": "deny", "reason": "held"}')}
        run.check("push")
    assert len(server.bodies("calls")) == 1


def test_live_runs_and_other_tokens_reports_are_left_alone(server, governed):
    server.faults["all"] = (500, "")
    work(governed(server.url, "other"))
    with governed(server.url) as live:
        live.report(model_call())
        server.faults.clear()
        work(governed(server.url), calls=0)
        assert server.bodies("calls") == []


def test_an_outbox_that_cannot_be_written_does_not_stop_work(server, governed, tmp_path, warnings):
    (tmp_path / "outbox").touch()
    work(governed(server.url))
    assert (len(server.bodies("calls")), len(warnings)) == (2, 1)


def test_a_token_that_no_header_can_hold_is_named(server, governed):
    with pytest.raises(UsageError, match="PLAN_TO_PR_GOVERNANCE_TOKEN"):
        governed(server.url, "\u201cquoted\u201d")


@only_sqlite
def test_a_mid_run_quarantine_stops_every_thread_and_keeps_the_spend(plane, governed, warnings):
    with pytest.raises(Refused, match="held"), governed(plane.url, plane.agent_token) as run:
        plane.order("/agents/default/quarantine", reason="held")
        with pytest.raises(Refused):
            run.report(model_call())
        plane.order("/agents/default/release", reason="fine")
        run.check("push")
    work(governed(plane.url, plane.agent_token))
    assert [(r["state"], r["calls"]) for r in plane.runs()] == [("done", 2), ("refused", 1)]
    assert warnings == []


@only_sqlite
def test_a_revoked_token_stops_the_run_and_its_successor_delivers(plane, governed):
    token = plane.new_token("bot")
    with pytest.raises(Refused, match="revoked"), governed(plane.url, token["token"]) as run:
        plane.order(f"/tokens/{token['id']}/revoke", 200)
        run.report(model_call())
    work(governed(plane.url, plane.agent_token), calls=0)
    assert plane.read("/fleet")["month"]["calls"] == 0
    work(governed(plane.url, plane.new_token("bot")["token"]), calls=0)
    assert plane.read("/agents/bot")["month"]["cost_usd"] == 0.25


KILLED_RUN = """
import os, pathlib, sys
from plan_to_pr.core.spend import CallRecord
from plan_to_pr.governance.client import GovernedRun
assert "httpx2" not in sys.modules
url, outbox, call = sys.argv[1:]
with GovernedRun(url, "t", command="plan", warn=print, outbox=pathlib.Path(outbox)) as run:
    run.report(CallRecord.model_validate_json(call))
    os.kill(os.getpid(), 9)
"""


def test_a_killed_runs_reports_are_delivered_and_it_is_closed_as_lost(server, governed, tmp_path):
    server.faults["all"] = (500, "")
    arguments = [server.url, tmp_path / "outbox", model_call().model_dump_json()]
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, *arguments]).returncode == -9
    server.faults.clear()
    work(governed(server.url), calls=0)
    assert len(server.bodies("calls")) == 1
    assert [body["outcome"] for body in server.bodies("close")] == ["lost", "done"]
