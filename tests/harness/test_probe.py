import json

import pytest

from tests.harness.hooks import GATES

# It objects to a new source file that comes without a test.
NEEDS_TEST = """#!/bin/sh
files=$(git diff --cached --name-only)
case $files in
  *test_*) ;;
  *.py*) echo "no test for $files" >&2; exit 2 ;;
  *.txt*) exit 3 ;;
esac
"""


@pytest.fixture
def triage(hooks):
    """A merge and a ticket, each with its test in a later commit, then three lone commits."""
    world = hooks.world
    world.git("switch", "--create", "feature")
    world.commit({"a.py": ""})
    world.commit({"test_a.py": ""})
    world.git("switch", "main")
    world.git("merge", "--no-ff", "--message", "Merge", "feature")
    for number, name in enumerate(("b.py", "test_b.py"), 1):
        world.commit({name: ""}, f"Work\n\nPlan-To-PR-Plan: p\nPlan-To-PR-Task: T1.{number}")
    for name in ("c.py", "d.py", "e.txt"):
        world.commit({name: ""})
    hooks.gate("g", "g.sh", NEEDS_TEST)
    return hooks.root / GATES / "triage/g.json"


def label(triage, **labels):
    document = json.loads(triage.read_text())
    for accusation in document["accusations"]:
        accusation["label"] = labels[accusation["accusation"].removeprefix("no test for ")[0]]
    triage.write_text(json.dumps(document))


def test_precision_is_told_per_commit_and_per_task_once_all_is_labelled(hooks, triage):
    before = hooks.snapshot()
    units = hooks.json("probe", "g")["units"]
    assert [(u["replayed"], u["accusations"], u["uncertain_runs"]) for u in units.values()] == [
        (7, 4, 1),
        (5, 2, 1),
    ]
    assert hooks.snapshot() == before | {triage: triage.read_bytes()}

    label(triage, a="wrong", b=False, c="Right", d="")
    assert hooks.json("probe", "g")["units"]["task"]["precision"] is None
    label(triage, a="wrong", b=False, c="Right", d="uncertain")
    out = hooks.run("probe", "g", "--replay").out
    assert "Precision 33% (1 of 3; 95% interval 6% to 79%), 25% uncertain (1): it misses" in out
    assert "Precision 100% (1 of 1; 95% interval 21% to 100%), 50% uncertain (1)" in out

    assert hooks.json("probe", "g", "--limit", "1")["units"]["commit"]["accusations"] == 0
    assert hooks.json("probe", "g", "--replay")["units"]["commit"]["wrong"] == 2


def test_the_threshold_is_on_disk_before_any_result_and_cannot_move(hooks):
    triage = hooks.root / GATES / "triage/g.json"
    hooks.world.commit({"a.py": ""})
    hooks.gate("g", "g.sh", f"grep '\"block\"' '{triage}' >&2; exit 2")
    hooks.run("probe", "g", "--threshold", "80")
    assert json.loads(triage.read_text())["accusations"][0]["accusation"] == '"block": 0.8,'
    assert "recorded as 80%" in hooks.run("probe", "g", "--threshold", "0.5", expect=2).err
    triage.write_text(triage.read_text().replace("0.8", "0.5"))
    assert "changed after" in hooks.run("probe", "g", expect=2).err


def test_a_broken_gate_accuses_nobody_and_no_history_is_an_error(hooks):
    hooks.gate("g", "g.sh", "exit 1")
    assert "no change to replay" in hooks.run("probe", "g", expect=2).err
    hooks.world.commit({"a.py": ""})
    commits = hooks.json("probe", "g", expect=1)["units"]["commit"]
    assert (commits["accusations"], commits["broken_runs"], commits["deserves"]) == (0, 1, None)
