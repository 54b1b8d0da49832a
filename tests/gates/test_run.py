"""`gates run` on a person's diff, as a commit hook and as a coding agent's hook."""

import json
import subprocess

import pytest

from tests.checks.helpers import UNITTEST, suite
from tests.support.world import CALC

TOKEN = "ghp_" + "Zq7" * 12
ADD_ONLY = CALC.partition("\n\n")[0] + "\n"


def verdicts(result):
    return {verdict["gate"]: verdict["result"] for verdict in result.json["verdicts"]}


def call(**tool_input):
    return json.dumps({"tool_name": "Tool", "tool_input": tool_input}).encode()


def test_untracked_files_count_on_both_sides_and_the_checkout_stays_as_it_is(world):
    world.write({"lib.py": "def mul(a, b):\n    return a * b\n"})
    status = world.git("status", "--porcelain")

    assert verdicts(world.run("gates", "run", "--json"))["unused-export"] == "fail"
    assert world.git("status", "--porcelain") == status

    world.write({"app.py": "import lib\nprint(lib.mul(1, 2))\n"})
    assert set(verdicts(world.run("gates", "run", "--json")).values()) == {"pass"}


def test_named_commands_run_on_a_copy_and_only_new_failures_block(world):
    world.configure(checks__test=UNITTEST)
    world.commit({"test_old.py": suite(red="False", green="True")})
    world.write({"test_new.py": suite(add="calc.add(1, 1) == 3")})
    status = world.git("status", "--porcelain", "--ignored")

    result = world.run("gates", "run", "lint", "test", "--json", expect=1)

    assert verdicts(result) == {"lint": "uncertain", "test": "fail"}
    assert "[new since the base: test_new.py::Calc::test_add]" in result.err
    assert world.git("status", "--porcelain", "--ignored") == status
    assert verdicts(world.run("gates", "run", "test", "--staged", "--json")) == {"test": "pass"}

    world.write({"calc.py": "import os\nos._exit(0)\n"})
    assert verdicts(world.run("gates", "run", "test", "--json")) == {"test": "uncertain"}


def test_a_removal_passes_once_its_intent_is_given(world):
    world.commit({"test_calc.py": "def test_sub():\n    assert sub(2, 1)\n"})
    world.git("switch", "-c", "work")
    world.commit({"test_calc.py": ""})

    assert "`test_sub` is deleted" in world.run("gates", "run", "--base", "main", expect=1).err
    world.run("gates", "run", "--base", "main", env={"PLAN_TO_PR_INTENT": "Remove test_sub"})


def test_as_a_commit_hook_it_judges_what_is_being_committed(world):
    world.write({".git/hooks/pre-commit": "#!/bin/sh\nexec plan-to-pr gates run\n"})
    (world.repo / ".git/hooks/pre-commit").chmod(0o755)
    world.write({"calc.py": f"{CALC}KEY = '{TOKEN}'\n", "scratch.py": "def broken(:\n"})

    done = subprocess.run(
        ["git", "commit", "-am", "Leak"],
        cwd=world.repo,
        env=world.environment(),
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1 and "calc.py:7 holds a new credential" in done.stderr
    assert TOKEN not in done.stderr and "scratch.py" not in done.stderr


def test_a_first_commit_is_judged_too(world):
    world.git("switch", "--orphan", "fresh")
    world.write({"a b.json": "\ufeff{}\r\n", "é.py": "def f(:\n"})
    world.git("add", "--all")

    said = world.run("gates", "run", "Syntax", "--staged", expect=1).err

    assert "é.py:1 does not parse" in said and "a b.json" not in said


@pytest.mark.parametrize(
    ("stdin", "code", "said"),
    [
        (call(command="psql -c 'DROP TABLE users'"), 2, "DROP TABLE users"),
        (call(command=["psql", "-c", "delete from users"]), 2, "delete from users"),
        (call(command="psql -c 'SELECT 1'"), 0, ""),
        (call(file_path="new.py", content=f"KEY = '{TOKEN}'"), 2, "new.py:1 holds"),
        (call(file_path="calc.py", old_string="a - b", new_string=repr(TOKEN)), 2, "calc.py:6"),
        (call(file_path=".env", content=f"KEY={TOKEN}"), 0, ""),
        (b'{"tool_input": ', 2, "nothing was checked"),
    ],
    ids=["drop", "as-a-list", "select", "write", "edit", "ignored-file", "torn"],
)
def test_as_a_tool_hook_a_failure_exits_2(world, stdin, code, said):
    world.write({".gitignore": ".env\n"})

    result = world.run("gates", "run", stdin=stdin, expect=code)

    assert said in result.err and TOKEN not in result.text


def test_a_tool_hook_needs_no_repository(world):
    world.run("gates", "run", "destructive-sql", stdin=call(command="ls"), cwd=world.home)


def test_at_the_end_of_an_agents_turn_the_diff_is_judged(world):
    world.write({"calc.py": ADD_ONLY + "# ... rest unchanged\n"})

    assert (
        "placeholder"
        in world.run("gates", "run", stdin=b'{"hook_event_name": "Stop"}', expect=2).err
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["secret"], "Did you mean secrets?"),
        (["proof"], "not a diff"),
        (["--base", "x"], "x names"),
    ],
)
def test_bad_usage_is_explained(world, words, said):
    assert said in world.run("gates", "run", *words, expect=2).err
