"""The evaluation's runner, on a package of two files and with a scripted model."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evaluation.catalog import read_catalog
from evaluation.driving import Product
from evaluation.evaluating import evaluate as evaluate_one
from evaluation.preparing import Site
from tests.support import replies
from tests.support.tools import thorough

ROOT = Path(__file__).parents[2]
OWN_TEST = """import unittest, calc
class Adding(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(1, 2), 3)
"""
ADD = "def add(a, b):\n    return a + b\n"
DOUBLE = "def double(a):\n    return 2 * a\n"
# Each request's package, and what its hidden test expects of double(2).
REQUESTS = {"right": ("calc", 4), "wrong": ("calc", 5), "mute": ("calc", 4), "unset": ("other", 4)}


@pytest.fixture
def evaluate(world):
    cases, work, source = (world.folder / name for name in ("cases", "work", "source"))
    for folder in (cases / "acceptance", cases / "solutions", source / "calc-1"):
        folder.mkdir(parents=True)
    (source / "calc-1/calc.py").write_text(ADD)
    (source / "calc-1/test_calc.py").write_text(OWN_TEST)
    archive = Path(shutil.make_archive(work / "downloads/calc-1", "gztar", source, "calc-1"))
    (work / "downloads/other-1.tar.gz").write_text("not what was pinned")
    pin = f"version = '1'\nsha256 = '{hashlib.sha256(archive.read_bytes()).hexdigest()}'\n"
    pin += "test = 'python -m unittest -v'\ntest_paths = ['test_calc.py']\n"
    listed = f"tools = []\n[packages.calc]\n{pin}[packages.other]\n{pin}"
    for name, (package, expected) in REQUESTS.items():
        listed += f"[requests.{name}]\npackage = '{package}'\ntext = 'Add calc.double'\n"
        hidden = f"import calc\ndef test_unseen():\n    assert calc.double(2) == {expected}\n"
        (cases / f"acceptance/{name}.py").write_text(hidden)
        (cases / f"solutions/{name}.txt").write_text(f">>> calc.py\n{DOUBLE}")
    (cases / "cases.toml").write_text(listed)

    def run(*flags):
        command = [sys.executable, "-m", "evaluation", "--cases", cases, "--work", work]
        command += ["--venv", sys.prefix, *flags]
        # The user's own board must not get the evaluation's tickets.
        env = world.environment({"PLAN_TO_PR_BOARD__PROVIDER": "trello"})
        return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)

    return run


def test_each_verdict_is_reported_with_what_it_took(world, evaluate):
    plan = replies.plan(replies.ticket("T1", replies.task("T1.1", modify=["calc.py"])))
    world.model.will_say("plan", "No plan.", plan)
    world.model.before_answering(
        "plan", "[ $PLAN_TO_PR_EVALUATION_REQUEST = mute ] && exec echo No"
    )
    sound = replies.edit("calc.py", "def add(a, b):", f"{DOUBLE}\n\ndef add(a, b):")
    world.model.will_say(
        "code T1.1", sound + replies.edit("calc.py", "    return a + b", "    return a - b"), sound
    )
    world.model.will_say(
        "repair T1.1", replies.edit("calc.py", "    return a - b", "    return a + b")
    )

    done = evaluate()

    assert done.returncode == 1, done.stderr
    summary = json.loads((world.folder / "work/results.json").read_text())
    rows = [
        (row["verdict"], row["tickets"], row["repairs"], row["retries"], row["spend"]["calls"])
        for row in summary["requests"]
    ]
    assert rows == [
        ("delivered", 1, 1, 1, 4),
        ("acceptance failed", 1, 0, 0, 2),
        ("PR missing", 0, 0, 2, 3),
        ("not run", 0, 0, 0, 0),
    ], done.stdout
    assert summary["delivered_share"] == 1 / 3
    assert "1 of 3 that were run (33%). PRs opened but acceptance failed: 1. Not" in done.stdout
    assert "| 1 of 3 delivered | 2 | 1 | 3 | 9 |" in done.stdout
    assert "(estimated) | no price |" in done.stdout
    assert "does not have the pinned SHA-256" in done.stdout
    assert "test_unseen" not in world.model.all_prompts()
    assert not list(world.folder.rglob("test_hidden_acceptance.py"))

    assert evaluate().stdout == done.stdout
    assert len(world.model.calls) == 9


@pytest.mark.usefixtures("evaluate")
def test_conflicts_and_a_weakened_test_are_not_delivered(world, monkeypatch):
    """The branches stand in for the product's, which keeps this cheap."""
    broken = f"{ADD.replace('+', '-')}\n\n{DOUBLE}"
    weakened = {"calc.py": broken, "test_calc.py": OWN_TEST.replace("2), 3", "2), -1")}
    changes = {"wrong": [{"calc.py": DOUBLE}, {"calc.py": broken}], "right": [weakened]}

    def deliver(product):
        git, branches = product.repo.git, []
        for files in changes[product.request.id]:
            branches.append(f"t{len(branches)}")
            git.run("switch", "--create", branches[-1], "main")
            for name, text in files.items():
                (product.repo.root / name).write_text(text)
            git.run("commit", "--all", "--message", "Change it")
        return branches

    monkeypatch.setattr(Product, "deliver", deliver)
    monkeypatch.setattr("os.environ", world.environment())
    site = Site(world.folder / "work", [], Path(sys.prefix))
    requests = {request.id: request for request in read_catalog(world.folder / "cases").requests}

    conflict, weak = (evaluate_one(site, requests[name]) for name in changes)

    assert (conflict.verdict, weak.verdict) == ("branches conflict", "own tests failed")
    logs = site.folder / "right/logs"
    assert "\nOK" in (logs / "suite.log").read_text()
    assert "-1 != 3" in (logs / "shipped.log").read_text()


@thorough
def test_an_outage_resumes_and_two_tickets_are_judged_together(world, evaluate):
    first = replies.ticket("T1", replies.task("T1.1", modify=["calc.py"]))
    second = replies.ticket("T2", replies.task("T2.1", create=["NOTES.md"]))
    world.model.will_say("plan", replies.plan(first, second))
    world.model.will_say("code T2.1", replies.file("NOTES.md", "# Notes\n"))
    world.model.before_answering("code T1.1", "exit 75")
    stopped = evaluate("--only", "right")
    assert (stopped.returncode, "| right | not run |" in stopped.stdout) == (1, True)

    world.model.before_answering("code T1.1", "")
    world.model.will_say("code T1.1", replies.file("calc.py", f"{ADD}\n\n{DOUBLE}"))
    resumed = evaluate("--only", "right")
    assert (resumed.returncode, "| right | delivered | 2 |" in resumed.stdout) == (0, True)
    assert world.model.calls.count("plan") == 1


@thorough
def test_verify_refuses_a_test_that_the_solution_fails(evaluate):
    done = evaluate("--verify", "--only", "right,wrong")
    assert done.returncode == 1
    assert [line.split(":")[0] for line in done.stdout.splitlines()] == ["ok right", "FAILED wrong"]


def test_each_shipped_request_has_its_tests_and_solution():
    requests = read_catalog(ROOT / "evaluation/cases").requests
    files = {file for request in requests for file in (request.acceptance, request.solution)}
    assert len(requests) == 12
    assert files == set((ROOT / "evaluation/cases").glob("*/*.*"))
