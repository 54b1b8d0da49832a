"""SIGKILL before every step in turn, then the same command again."""

import pytest

from tests.resume.sweep import Sweep, changing
from tests.support.replies import file, plan, task, ticket

FIRST = ticket("T1", task("T1.1", create=["a.py"]), task("T1.2", create=["b.py"]))
STACKED = ticket("T2", task("T2.1", create=["c.py"]), depends_on="T1")
SHARES = 3


@pytest.fixture(autouse=True)
def work_in_progress(world):
    world.write({"README.md": "# Edited\n", "notes.txt": "mine\n"})


def kill_at_each(sweep, numbers):
    assert numbers
    print(f"{len(numbers)} kill points")
    for number in numbers:
        sweep.kill_and_resume(number)


def test_plan(world):
    world.model.will_say("plan", plan(FIRST, STACKED))
    sweep = Sweep(world, "plan", "Add a feature")
    kill_at_each(sweep, changing(sweep.steps))


def test_revise(world):
    world.planned(FIRST).model.will_say("revise", plan(FIRST, STACKED))
    sweep = Sweep(world, "revise", "Add a second ticket")
    assert world.state("plan.json")["feedback"] == ["Add a second ticket"]
    kill_at_each(sweep, changing(sweep.steps))


def test_approve(world):
    sweep = Sweep(world.planned(FIRST, STACKED), "approve", "--yes")
    assert "approval.json" in sweep.expected["files"]
    kill_at_each(sweep, changing(sweep.steps))


def test_ticket(world):
    sweep = Sweep(world.approved(FIRST, STACKED), "ticket")
    assert set(sweep.expected["pages"]) == {"tickets/T1.md", "tickets/T2.md"}
    kill_at_each(sweep, changing(sweep.steps))


@pytest.mark.parametrize("share", range(SHARES))
def test_execute(world, share):
    world.configure(checks__test="! grep -q BROKEN *.py", checks__sandbox="off")
    world.approved(FIRST, STACKED).run("ticket")
    world.model.will_say("code T1.2", file("b.py", "# BROKEN\n"))
    world.model.will_say("repair T1.2", file("b.py", "# mended\n"))
    sweep = Sweep(world, "execute")
    assert world.committed_tasks("T2") == ["T1.1", "T1.2", "T2.1"]
    assert world.read("b.py", "T2") == b"# mended\n"
    assert set(sweep.calls.values()) == {1}
    kill_at_each(sweep, changing(sweep.steps)[share::SHARES])


def test_execute_around_each_push(world):
    world.add_origin()
    world.configure(forge__push="true")
    sweep = Sweep(world.approved(), "execute")
    assert sweep.expected["origin"] == sweep.expected["branches"]
    points = changing(sweep.steps)
    pushes = [at for at, number in enumerate(points) if " push " in sweep.steps[number - 1]]
    # Renewals of the lease all leave the same state, so only its taking and return count.
    leases = [at for at in pushes if "/lease" in sweep.steps[points[at] - 1]]
    pushes = [at for at in pushes if at not in leases[1:-1]]
    kill_at_each(sweep, sorted({number for at in pushes for number in points[at : at + 2]}))
