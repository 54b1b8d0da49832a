"""People commit to, check out, merge and delete our branches."""

import pytest

from tests.repos.helpers import STACKED, TWO_TASKS, commit_on, states, stop_before_second_task
from tests.support.replies import file


def test_a_checked_out_branch_waits_and_a_persons_commit_is_built_on(world):
    stop_before_second_task(world)
    world.git("switch", world.branch())
    world.commit({"mine.py": ""})
    theirs = world.git("rev-parse", "HEAD")
    assert "is checked out" in world.run("execute", expect=75).err
    assert world.git("rev-parse", "HEAD") == theirs
    world.git("switch", "main")
    world.run("execute")
    assert world.committed_tasks() == ["T1.1", "", "T1.2"]
    assert world.git("rev-parse", f"{world.branch()}^") == theirs


@pytest.mark.parametrize("commits", [True, False])
def test_a_branch_taken_while_the_model_writes_is_not_moved(world, commits):
    git = f"git -C {world.repo}"
    taking = f"{git} switch -q $({git} branch --list '*/t1-*')"
    if commits:
        taking += f"; {git} commit -q --allow-empty -m Mine; {git} switch -q main"
    world.approved().model.before_answering("code T1.1", taking)
    world.run("execute", expect=75)
    assert world.committed_tasks() == [""] * commits
    world.git("switch", "main")
    world.run("execute")
    assert world.committed_tasks() == [""] * commits + ["T1.1"]
    assert world.model.calls.count("code T1.1") == 1


def test_accept_takes_a_persons_commit_without_rewriting_it(world):
    stop_before_second_task(world)
    theirs = commit_on(world, world.branch(), {"b.py": "# mine\n"})
    world.run("execute", "--accept", "T1.2")
    assert world.git("rev-parse", f"{world.branch()}^") == theirs
    assert world.read("b.py") == b"# mine\n"
    assert states(world) == ["in review"]


@pytest.mark.parametrize("way", ["merge", "squash", "squash with a new message"])
def test_a_merged_and_deleted_branch_is_done_and_its_child_starts_from_the_base(world, way):
    world.approved(TWO_TASKS, STACKED).run("execute", "--ticket", "T1")
    world.commit({"other.py": ""})
    world.git("merge", "--no-edit" if way == "merge" else "--squash", world.branch())
    if way != "merge":
        world.git("commit", "--no-edit" if way == "squash" else "--message=Add the feature")
    world.git("branch", "-D", world.branch())
    world.commit({"a.py": "# changed since\n"})
    world.run("execute")
    assert states(world) == ["done", "in review"]
    assert world.git("branch", "--list", world.branch()) == ""
    assert world.git("rev-parse", f"{world.branch('T2')}^") == world.git("rev-parse", "main")
    assert "into `main`" in (world.plan_folder / "prs/T2.md").read_text()


def test_a_deleted_branch_is_rebuilt_from_the_stored_replies(world):
    world.approved(TWO_TASKS).run("execute")
    calls = world.model.calls
    world.git("branch", "-D", world.branch())
    world.commit({"a.py": "# not what the ticket wrote\n"})
    assert states(world) == ["in progress"]
    world.run("execute")
    assert world.committed_tasks() == ["T1.1", "T1.2"]
    assert world.model.calls == calls


@pytest.mark.parametrize("already_moved", [False, True])
def test_a_ticket_that_failed_before_its_first_commit_picks_up_a_mended_base(world, already_moved):
    world.configure(checks__test="test -f mended || test ! -e new.py")
    world.approved().model.will_say("repair T1.1", file("new.py", "# 1\n"), file("new.py", "# 2\n"))
    world.run("execute", expect=1)
    world.commit({"mended": ""})
    if already_moved:
        # What a kill leaves between moving the branch and recording that.
        world.git("branch", "--force", world.branch(), "main")
    world.run("execute")
    record = world.state("execution.json")["tickets"]["T1"]
    assert record["base_commit"] == world.git("rev-parse", "main")
    assert world.committed_tasks() == ["T1.1"]
