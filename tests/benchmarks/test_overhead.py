"""The benchmark's own side, and the targets that are counts. Nothing here is timed."""

import re
import sys
from pathlib import Path

import pytest

from benchmarks.overhead import cases, projects
from benchmarks.overhead.many_plans import copy_plan
from benchmarks.overhead.rig import FailedRun, Rig
from benchmarks.overhead.server import serving
from benchmarks.overhead.table import Row, as_markdown
from benchmarks.overhead.tools import PlanToPr
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.report import report_all

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it measures through /proc")
SDKS = {"google", "github", "gitlab", "trello", "requests", "httpx2", "fastapi", "sqlalchemy"}


@pytest.fixture
def rig(tmp_path):
    with serving() as server:
        yield Rig(tmp_path, server)


def test_five_tasks_cost_seven_calls_and_load_no_sdk_but_the_models(rig, monkeypatch):
    loaded, run = {}, Rig._run

    def noting_imports(self, command, folder, variables, stdin=""):
        log = rig.scratch / "stderr"
        logged = ["sh", "-c", f'"$@" 2>{log}', "sh", *command]
        output = run(self, logged, folder, {**variables, "PYTHONPROFILEIMPORTTIME": "1"}, stdin)
        if names := re.findall(r"(?m)^import time:.*\| +(\w+)", log.read_text()):
            loaded[command[6]] = SDKS.intersection(names)
        return output

    monkeypatch.setattr(Rig, "_run", noting_imports)
    tool = PlanToPr(rig, Path(sys.prefix)).with_test_command("")
    shop = projects.create_shop(rig)

    tool.run(shop, "--help")
    cost = tool.deliver(shop, cases.FIVE_TASKS)

    assert cost.calls == 7
    used = {"plan": {"httpx2"}, "execute": {"httpx2"}}
    assert loaded == {"--help": set(), "approve": set(), "show": set(), **used}

    [plan] = (shop / ".plan-to-pr/plans").glob("*/")
    copy_plan(rig, shop, plan.name, range(2))
    reports = report_all(Project.open(shop, None))
    assert [report.state for report in reports] == ["in review"] * 3
    assert len({report.tickets[0].tasks[0].commit for report in reports}) == 3


def test_a_run_that_fails_or_makes_no_edit_gives_no_figure(rig):
    shop = projects.create_shop(rig)

    with pytest.raises(FailedRun, match="exited 1"):
        rig.measure(["false"], shop, {})
    with pytest.raises(FailedRun, match="does not hold the edit"):
        projects.shop_edit("orders").verify(rig, shop, "HEAD", "HEAD")


def test_a_process_that_nobody_waits_for_is_counted(rig):
    orphan = f"{sys.executable} -Sc 'b\"x\" * int(1e8)' &"

    cost, _ = rig.measure(["sh", "-c", orphan], rig.scratch, {})

    assert cost.memory > 100


def test_a_target_is_met_only_when_it_was_measured():
    rows = [Row("a", {"us": 1}, ratio, most_ratio=0.3) for ratio in (0.3, 0.31, None)]
    rows.append(Row("b", {"us": 121, "them": 5}, most=120))

    assert [row.result for row in rows] == ["met", "missed", "not compared", "missed"]
    assert "| b | 121 | 5 |  | 120 | missed |" in as_markdown(rows, ["us", "them"], "")
