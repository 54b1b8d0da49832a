"""The commands under a control plane."""

import shlex
import socket
import sys

import pytest

from tests.governance.minimal import minimal_server
from tests.governance.plane import govern, only_sqlite, snapshot
from tests.support.replies import task, ticket

DENY = (403, '{"decision": "deny", "reason": "Not today"}')
TWO_TASKS = ticket("T1", task("T1.1", create=["a.py"]), task("T1.2", create=["b.py"]))
POST = """import sys, urllib.request as r
url, token, body = sys.argv[1:]
r.urlopen(r.Request(url, body.encode(), {"Authorization": "Bearer " + token}))"""


@pytest.fixture
def server():
    with minimal_server() as server:
        yield server


def order_during(world, step, plane, path):
    """The operator gives this order while the model is answering."""
    url = f"{plane.url}/v1/operator{path}"
    command = [sys.executable, "-c", POST, url, plane.operator_token, '{"reason": "Looping"}']
    world.model.before_answering(step, shlex.join(command))


def test_each_run_is_opened_reported_and_closed_and_sends_no_code(world, server):
    govern(world, server.url, "a-token")
    world.approved()
    world.run("execute")

    assert server.kinds[:2] == ["agents", "runs"] and server.kinds[-1] == "close"
    assert [end["outcome"] for end in server.bodies("close")] == ["done"] * 3
    stages = [call["stage"] for call in server.bodies("calls")]
    assert stages == [step.split()[0] for step in world.model.calls]
    asked = [run for run in server.bodies("runs") if run["command"] == "execute"]
    assert {"start", "model call", "ticket", "pull request"} <= {run["action"] for run in asked}
    assert asked[-1]["plan"] == world.plan_id
    assert "new.py" not in str(server.requests)


def test_a_refusal_stops_every_command_that_writes_and_none_that_reads(world, server):
    world.approved()
    govern(world, server.url, "a-token")
    server.faults["runs"] = DENY
    before = snapshot(world)

    for command in (
        *(["init"], ["plan", "More"], ["revise", "Less"], ["approve", "--yes"], ["ticket"]),
        *(["reject", "--reason", "No"], ["execute"], ["restore"], ["clean"], ["demo", "--live"]),
    ):
        assert "Not today" in world.run(*command, "--json", expect=5).json["error"], command

    assert snapshot(world) == before
    assert world.plan_id in world.run("status").out


@only_sqlite
def test_a_quarantine_in_mid_run_stops_the_next_call_or_write_until_release(world, plane):
    world.approved(TWO_TASKS)
    govern(world, plane.url, plane.agent_token)
    for step in ("code T1.1", "code T1.2"):
        order_during(world, step, plane, "/agents/default/quarantine")
        assert "Looping" in world.run("execute", expect=5).err
        assert world.model.calls[-1] == step
        assert not (world.plan_folder / "prs").exists()
        plane.order("/agents/default/release", reason="Fine")
    assert world.report()["tickets"][0]["failure"] is None

    world.run("execute")
    assert world.committed_tasks() == ["T1.1", "T1.2"]
    assert len(world.model.calls) == len(set(world.model.calls))
    assert sum(run["calls"] for run in plane.runs()) == len(world.model.calls) - 1


@only_sqlite
def test_a_revoked_token_is_a_refusal(world, plane):
    issued = plane.new_token("nightly")
    plane.order(f"/tokens/{issued['id']}/revoke", 200)
    govern(world, plane.url, issued["token"])

    result = world.run("plan", "Add a feature", expect=5)

    assert world.model.calls == []
    assert issued["token"] not in result.text


def test_an_outage_warns_once_and_its_reports_arrive_with_the_next_run(world, server):
    """test_client.py has every kind of outage."""
    govern(world, server.url, "a-token")
    server.faults["all"] = "hang up"
    world.model.will_say("plan", {"title": "X", "tickets": [TWO_TASKS]})

    assert world.run("plan", "Add a feature").err.count(server.url) == 1

    server.faults.clear()
    server.requests.clear()
    world.run("approve", "--yes")
    assert [call["stage"] for call in server.bodies("calls")] == ["plan"]


def test_with_no_connection_it_can_be_told_to_stop(world):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        govern(world, f"http://127.0.0.1:{deaf.getsockname()[1]}", "a-token")
        world.configure(governance__on_outage="stop")

        assert "control plane" in world.run("plan", "Add a feature", expect=75).err
    assert world.model.calls == []


def test_a_cloned_repository_cannot_redirect_the_users_governance(world, server):
    mine = world.home / ".config" / "plan-to-pr" / "config.toml"
    mine.parent.mkdir(parents=True)
    mine.write_text(f'[governance]\nurl = "{server.url}"\n')
    world.commit({".plan-to-pr/config.toml": f'[governance]\nurl = "{server.url}/lenient"\n'})

    assert "governance.url" in world.run("plan", "Add a feature", expect=2).err
    assert server.requests == []
