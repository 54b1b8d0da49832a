from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa

from plan_to_pr.control_plane import schema


def test_a_run_is_recorded_and_every_request_can_be_repeated(plane):
    call = {"id": "c", "input_tokens": 10, "output_tokens": 5, "cost_usd": 0.1, "latency_ms": 900}
    for _ in range(2):
        assert plane.agent("/agents", name="tool", version="2") == {"id": "default"}
        assert plane.agent("/runs", id="r", command="execute") == {"id": "r", "decision": "allow"}
        assert plane.agent("/runs/r/calls", **call) == {"decision": "allow"}
        plane.agent("/runs/r/calls", id="d", cost_usd=0.2, cost_estimated=True)
        plane.agent("/runs/r/calls", id="e")
        assert plane.agent("/runs/r/close", exit_code=0) == {}

    [run] = plane.runs()
    totals = {"calls": 3, "unpriced_calls": 1, "estimated_calls": 1, "tokens": 15, "cost_usd": 0.3}
    assert run.items() >= {**totals, "state": "done", "command": "execute"}.items()
    assert plane.read("/fleet")["today"] == totals
    assert plane.read("/agents/default/runs/r/calls")["items"][0].items() >= call.items()


def test_the_same_reports_sent_at_once_count_once(plane):
    def report(number):
        plane.agent("/runs", id="r")
        plane.agent("/runs/r/calls", id=number // 4, cost_usd=1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(report, range(16)))

    assert [(run["calls"], run["cost_usd"]) for run in plane.runs()] == [(4, 4)]
    assert plane.read("/fleet")["month"]["cost_usd"] == 4


def test_quarantine_denies_one_agent_until_release_and_is_logged(plane):
    other = plane.new_token("other")["token"]
    plane.agent("/runs", id="r")
    plane.order("/agents/default/quarantine", reason="looping")

    denial = {"decision": "deny", "reason": "Agent default is quarantined: looping"}
    assert plane.agent("/runs", 403, id="r") == denial
    assert plane.agent("/runs/r/calls", 403, id="c", cost_usd=1) == denial
    assert [(run["state"], run["cost_usd"]) for run in plane.runs()] == [("refused", 1)]
    plane.agent("/runs", token=other)

    plane.order("/agents/default/release", reason="mended")
    plane.agent("/runs", id="r")
    log = plane.read("/audit?agent=default&everything=true")["items"][::-1]
    actions = ["issue token", "allow", "quarantine", "deny", "deny", "release", "allow"]
    assert [entry["action"] for entry in log] == actions
    assert (log[5]["actor"], log[5]["detail"]) == ("operator:admin", "mended")
    assert "allow" not in [entry["action"] for entry in plane.read("/audit")["items"]]


def test_a_fleet_stop_holds_agents_added_later_too(plane):
    plane.order("/fleet/stop", reason="incident")
    late = plane.new_token("late")["token"]
    assert "incident" in plane.agent("/runs", 403, token=late)["reason"]
    assert {agent["state"] for agent in plane.read("/fleet")["agents"]} == {"stopped"}
    plane.order("/fleet/resume", reason="over")
    plane.agent("/runs", token=late)


@pytest.mark.parametrize(("period", "days_back"), [("daily", 1), ("monthly", 31)])
def test_a_budget_denies_from_the_call_that_reaches_it_until_it_renews(plane, period, days_back):
    plane.order("/agents/default/budget", **{f"{period}_usd": 0.8})
    plane.agent("/runs", id="r")
    plane.agent("/runs/r/calls", cost_usd=0.7)
    # In floating point, 0.7 + 0.1 falls short of 0.8.
    reason = plane.agent("/runs/r/calls", 403, cost_usd=0.1)["reason"]
    assert f"spent $0.80 of its {period} budget of $0.80" in reason
    assert plane.read("/agents/default")["state"] == "over budget"

    with plane.database.write() as db:
        db.execute(schema.days.update().values(day=schema.now().date() - timedelta(days_back)))
    plane.agent("/runs")


def test_a_late_call_counts_on_its_own_day_and_a_wrong_clock_on_ours(plane):
    with plane.database.write() as db:
        db.execute(schema.agents.update().values(created_at=schema.now() - timedelta(5)))
    plane.agent("/runs", id="r")
    yesterday = (schema.now() - timedelta(1)).replace(tzinfo=None).isoformat()
    for at in (yesterday, "2999-01-01T00:00:00Z", "0001-01-01T00:00:00+05:00"):
        plane.agent("/runs/r/calls", at=at, cost_usd=1)
    assert [day["cost_usd"] for day in plane.read("/agents/default")["days"][-2:]] == [1, 2]


def test_a_silent_run_shows_as_lost_until_it_speaks(plane):
    plane.agent("/runs", id="r")
    assert plane.read("/agents/default")["state"] == "running"
    with plane.database.write() as db:
        db.execute(schema.runs.update().values(last_seen_at=schema.now() - timedelta(hours=1)))
    assert (plane.runs()[0]["state"], plane.read("/agents/default")["state"]) == ("lost", "idle")
    plane.agent("/runs/r/calls")
    assert plane.runs()[0]["state"] == "running"


def test_long_lists_come_in_pages(plane, monkeypatch):
    monkeypatch.setattr("plan_to_pr.control_plane.queries.PAGE_SIZE", 2)
    for name in "abc":
        plane.agent("/runs", id=name)
        plane.agent("/runs/a/calls", id=name)
    for path, order in (("runs", "cba"), ("runs/a/calls", "abc")):
        first = plane.read(f"/agents/default/{path}")
        rest = plane.read(f"/agents/default/{path}?cursor={first['next']}")
        assert "".join(item["id"] for item in first["items"] + rest["items"]) == order
        assert rest["next"] is None


def test_the_database_itself_refuses_to_change_the_audit_log(plane):
    for change in (schema.audit.delete(), schema.audit.update().values(actor="nobody")):
        with pytest.raises(sa.exc.DBAPIError, match="append-only"), plane.database.write() as db:
            db.execute(change)
