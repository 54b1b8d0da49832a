"""What a PR says of its ticket, and what is done when the ticket's gates fail."""

import json

import pytest

from tests.checks.helpers import MUL, UNITTEST, mul_reply, pull, repairs, said, suite, with_mul
from tests.repos.helpers import TWO_TASKS, commit_on, states
from tests.support.replies import edit, file, task, ticket
from tests.support.tools import require_tool

PLAIN = """import calc

def test_new():
    assert calc.mul(2, 3) == 6

def test_old():
    assert calc.add(1, 1) == 2
"""
NODE = """const test = require("node:test"), assert = require("assert"), calc = require("./calc");
test("new", () => assert.equal(calc.mul(2, 3), 6));
test("old", () => assert.ok(calc));
"""
RUNNERS = {
    "pytest -q -x": ("test_mul.py", PLAIN, "test_"),
    UNITTEST: ("test_mul.py", suite(new="calc.mul(2, 3) == 6", old="calc"), "Calc::test_"),
    "node --test": ("mul.test.js", NODE, ""),
}


@pytest.mark.parametrize("command", RUNNERS)
def test_a_criterion_is_proven_only_by_a_test_that_needs_the_change(world, command):
    path, tests, prefix = RUNNERS[command]
    source, change = "calc.py", with_mul()
    if "node" in command:
        require_tool("node", install="apt-get install nodejs")
        world.commit({"calc.js": "// Sums\n"})
        source, change = "calc.js", file("calc.js", "// Sums\nexports.mul = (a, b) => a * b;\n")
    world.configure(checks__test=command, checks__env="PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    world.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    criteria = ["It multiplies", "It adds", "It is invented", "It is unclaimed"]
    work = task("T1.1", create=[path], modify=[source])
    world.approved(ticket("T1", work, acceptance_criteria=criteria))
    names = enumerate(["new", "old", "invented"], start=1)
    claims = "".join(f"<<<PROVES {n} {path}::{prefix}{name}>>>\n" for n, name in names)
    world.model.will_say("code T1.1", change + file(path, tests) + claims)

    world.run("execute")

    marked = [line for line in pull(world).splitlines() if "proven**" in line]
    assert marked == ["1. **proven**: It multiplies"] + [
        f"{number}. **unproven**: {criteria[number - 1]}" for number in (2, 3, 4)
    ]
    assert "pass without the change too" in pull(world)
    assert "**proof: failed**" in pull(world)


def test_a_claim_may_be_spelled_as_runners_take_it(world):
    world.configure(checks__test=UNITTEST)
    good = ["test_mul", "Calc.test_mul", "test_mul.Calc.test_mul", "test_mul.py"]
    names = [*good, "test_mu", "test_other.py::test_mul"]
    world.approved(ticket("T1", *MUL["tasks"], acceptance_criteria=names))
    claims = "".join(f"<<<PROVES {n} {name}>>>\n" for n, name in enumerate(names, start=1))
    world.model.will_say("code T1.1", mul_reply() + claims)

    world.run("execute")

    marks = [line.split("**")[1] for line in pull(world).splitlines() if "proven**" in line]
    assert marks == ["proven"] * len(good) + ["unproven"] * 2


def test_an_accepted_secret_gets_no_pr_though_a_later_commit_removes_it(world):
    world.configure(checks__test=UNITTEST)
    world.approved(MUL).model.will_say("code T1.1", "No code.", "No code.", "No code.")
    world.run("execute", expect=1)
    for content in ("TOKEN = 'ghp" + "_" + "a1B2c3" * 6 + "'\n", "TOKEN = ''\n"):
        commit_on(world, world.branch(), {"new.py": content})

    result = world.run("execute", "--accept", "T1.1", expect=1)

    assert "secrets gate failed on commit" in said(result)
    assert not (world.plan_folder / "prs" / "T1.md").exists()


def test_a_repair_of_the_ticket_amends_its_last_commit(world):
    world.commit({"test_calc.py": suite(add="calc.add(1, 1) == 2")})
    world.configure(gates__posture__proof="block")
    world.approved(ticket("T1", task("T1.0", create=["a.py"]), *MUL["tasks"]))
    world.model.will_say("code T1.1", mul_reply())
    world.model.will_say("repair T1.1", "<<<NO-CHANGE>>>\nIt is fine.\n")

    world.run("execute", expect=1)
    assert states(world) == ["failed"]
    assert not (world.plan_folder / "prs").exists()
    first = world.git("rev-parse", f"{world.branch()}^")
    claim = "<<<PROVES 1 test_mul.py::Calc::test_mul>>>\n"
    better = edit(
        "test_mul.py", "        assert calc.mul(2, 3) == 6", "        assert calc.mul(3, 3) == 9"
    )
    world.model.will_say("repair T1.1", better + claim)
    world.run("execute")

    assert "no test is named" in world.model.prompts("repair T1.1")[1]
    assert world.committed_tasks() == ["T1.0", "T1.1"]
    assert world.git("rev-parse", f"{world.branch()}^") == first
    assert b"== 9" in world.read("test_mul.py")
    assert "**proven**" in pull(world)


def test_a_persons_commit_is_checked_and_never_amended(world):
    world.configure(checks__test="! grep broken *.py")
    world.approved(TWO_TASKS).run("execute")
    theirs = commit_on(world, world.branch(), {"b.py": "# broken\n"})

    assert "not amended" in said(world.run("execute", expect=1))
    assert (world.git("rev-parse", world.branch()), repairs(world)) == (theirs, 0)
    assert "**test: failed**" in pull(world)

    mended = commit_on(world, world.branch(), {"b.py": "# mended\n"})
    world.run("execute")
    assert f"checked here: {theirs[:7]}, {mended[:7]}" in pull(world)
    assert states(world) == ["in review"]


def test_a_pushed_commit_is_never_amended(world):
    world.add_origin()
    world.configure(gates__posture__proof="block")
    world.approved().model.will_say("repair T1.1", "<<<NO-CHANGE>>>\nIt is fine.\n")
    world.run("execute", expect=1)
    world.git("push", "origin", world.branch())
    assert "not amended" in said(world.run("execute", expect=1))
    assert repairs(world) == 1


def test_a_secret_that_a_later_commit_removes_is_still_not_pushed(world):
    origin = world.add_origin()
    world.configure(forge__push="true")
    world.approved().run("execute")
    pushed, token = world.git("rev-parse", world.branch()), "ghp" + "_" + "a1B2c3" * 6
    for content in (f"TOKEN = '{token}'\n", "TOKEN = ''\n"):
        commit_on(world, world.branch(), {"new.py": content})
    result = world.run("execute", expect=1)
    assert "secrets gate failed on commit" in said(result) and token not in result.text
    assert world.git("rev-parse", world.branch(), cwd=origin) == pushed


def test_a_merged_ticket_closes_only_once_every_commit_has_verdicts(world):
    world.approved().run("execute")
    theirs = commit_on(world, world.branch(), {"mine.py": ""})
    world.git("merge", world.branch())
    assert states(world) == ["in review"]
    world.run("execute")
    assert states(world) == ["done"]
    assert world.state("execution.json")["tickets"]["T1"]["evidence"]["commits"][theirs]


def test_the_pr_gives_uncovered_lines_and_its_size(world):
    report = "SF:new.py\\nDA:1,1\\nDA:2,0\\nend_of_record\\nSF:calc.py\\nDA:2,0\\nend_of_record\\n"
    world.configure(checks__test=f"printf '{report}' > lines.info")
    files = {
        "new.py": "a = 1\nb = 2\n",
        "docs/new.md": "# New\n",
        "tests/data.json": json.dumps({}) + "\n",
    }
    world.approved(ticket("T1", task("T1.1", create=list(files))))
    world.model.will_say("code T1.1", "".join(file(*item) for item in files.items()))
    world.run("execute")
    assert "coverage: unchecked" in pull(world) and "Too big" not in pull(world)
    assert "2 source, 1 test, 1 doc, 0 generated" in pull(world)

    world.git("branch", "-D", world.branch())
    world.git("commit", "--allow-empty", "-m", "Move on")
    world.configure(
        checks__coverage_report="lines.info",
        checks__max_review_lines=3,
        commit_subject="new: {title}",
    )
    world.run("execute")
    assert "**coverage: failed** (new.py: no test runs line 2)" in pull(world)
    assert "Too big to review" in pull(world)
    assert "lines.info" not in world.files()
