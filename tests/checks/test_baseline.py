"""What fails on the base is reported, and only new failures block."""

import pytest

from tests.checks.helpers import MUL, UNITTEST, mul_reply, pull, repairs, said, suite
from tests.repos.helpers import script
from tests.support.replies import edit, file, task, ticket


def test_old_failures_are_reported_and_new_ones_block(world):
    world.commit({"test_calc.py": suite(add="calc.add(1, 1) == 2", old="False")})
    world.approved(MUL).model.will_say("code T1.1", mul_reply("a + b"))
    world.model.will_say(
        "repair T1.1",
        edit("calc.py", "def mul(a, b):\n    return a + b", "def mul(a, b):\n    return a * b"),
    )

    result = world.run("execute")

    assert "1 failure on the base already (test_calc.py::Calc::test_old)" in said(result)
    [prompt] = world.model.prompts("repair T1.1")
    assert "new since the base: test_mul.py::Calc::test_mul]" in prompt
    assert "fails on the base too: test_calc.py::Calc::test_old" in pull(world)


def test_a_moved_lint_complaint_is_old_and_a_second_one_is_new(world):
    world.commit({"notes.txt": "TODO\n"})
    world.configure(checks__lint="! grep -Hn TODO *.txt")
    world.approved(ticket("T1", task("T1.1", modify=["notes.txt"])))
    world.model.will_say("code T1.1", file("notes.txt", "Title\nTODO\nTODO\n"))
    world.model.will_say("repair T1.1", file("notes.txt", "Title\nTODO\n"))
    world.run("execute")
    assert repairs(world) == 1
    assert "lint: passed" in pull(world) and "fails on the base too" in pull(world)


@pytest.mark.parametrize("test", [UNITTEST, "no-such-runner"])
def test_a_suite_of_no_use_stops_execute_and_doctor_before_any_call(world, test):
    world.commit({"test_calc.py": suite(one="False", two="False")})
    world.approved().configure(checks__test=test)
    for command in (["execute"], ["doctor", "--run-checks"]):
        text = said(world.run(*command, expect=2))
        assert "on the base" in text
        assert ("mend the base" if test == UNITTEST else "Install the program") in text
    assert world.model.calls == ["plan"]
    assert world.git("worktree", "list").count("\n") == 0


def test_the_base_is_run_once_for_each_commit(world):
    world.approved().configure(checks__test="true", budget__max_calls=1)
    assert "base" in world.run("doctor", "--run-checks").err
    assert "[base]" not in world.run("execute", expect=6).err
    world.git("commit", "--allow-empty", "-m", "Move on")
    world.git("branch", "-D", world.branch())
    (world.plan_folder / "execution.json").write_text('{"version": 1}')
    assert "[base]" in world.run("execute", expect=6).err


def test_a_suite_with_no_tests_is_unchecked_rather_than_passed(world):
    world.approved().configure(checks__test=UNITTEST)
    world.run("execute")
    assert f"**test: unchecked** (`{UNITTEST}` ran no tests)" in pull(world)


def test_a_failure_is_run_again_before_a_repair_is_bought(world):
    once = "test ! -e new.py || test -e $TMPDIR/tried || { touch $TMPDIR/tried; exit 1; }"
    world.approved().configure(checks__test=script(world.folder / "flaky", once))
    world.run("execute")
    assert repairs(world) == 0
    assert "failed once, then passed" in pull(world)


def test_bytecode_that_setup_left_is_not_trusted(world):
    world.commit({".gitignore": "__pycache__/\n"})
    world.configure(checks__setup="python -m compileall --invalidation-mode unchecked-hash .")
    world.configure(checks__test="python -S -c 'import calc; assert calc.add(1, 1) == 2'")
    world.approved(ticket("T1", task("T1.1", modify=["calc.py"])))
    world.model.will_say("code T1.1", edit("calc.py", "    return a + b", "    return a * b"))
    world.model.will_say("repair T1.1", "<<<NO-CHANGE>>>\nNo.\n")
    world.run("execute", expect=1)
    assert repairs(world) == 1
    assert not (world.plan_folder / "prs").exists()


def test_a_task_runs_the_tests_that_it_affects_and_the_ticket_runs_all(world):
    other = "import unittest\n\n\nclass Other(unittest.TestCase):\n    def test_it(self): ...\n"
    world.commit({"test_calc.py": suite(add="calc.add(1, 1) == 2"), "test_other.py": other})
    world.configure(checks__test=UNITTEST)
    world.approved(ticket("T1", *MUL["tasks"], task("T1.2", create=["last.py"])))
    world.model.will_say("code T1.1", mul_reply())

    steps = world.run("execute").err.splitlines()

    assert [line.rpartition(" (")[0] for line in steps if "running" in line] == [
        f"[base] running {UNITTEST}",
        f"[T1] T1.1: running {UNITTEST} -v test_calc.py test_mul.py",
        f"[T1] T1.2: running {UNITTEST}",
    ]
