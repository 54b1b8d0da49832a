"""Stacks on the local forge, where all that is known comes from git."""

import pytest

from tests.follow_up.people import Person, clone, executed, follow_up, states

OWN_DIFF = ["M one.py", "A two.py"]


def assert_has_verdicts_for(world, ticket_id, head):
    record = world.state("execution.json")["tickets"][ticket_id]
    assert record["evidence"]["head"] == record["head"] == head
    assert "Unchecked:" not in (world.plan_folder / f"prs/{ticket_id}.md").read_text()


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_merged_parent_leaves_the_child_its_own_changes(world, stack, origin, how):
    person = Person(stack(2))
    person.commits("T1", {"late.py": "late = 1\n"})
    person.merges("T1", how)

    assert follow_up(world)["done"] == [
        "T1: merged into main; its ticket is closed",
        "T2: restacked on main",
    ]

    assert (origin.subjects("T2"), origin.diff("T2")) == (["Do T2.1"], OWN_DIFF)
    assert "late.py" in world.files("T2")
    assert "into `main`" in (world.plan_folder / "prs/T2.md").read_text()
    assert_has_verdicts_for(world, "T2", origin.head("T2"))


def test_a_squash_moves_the_whole_stack_and_an_old_clone_follows(world, stack, origin):
    person, other = Person(stack(3)), clone(world, "other")
    person.commits("T2", {"mine.py": "mine = 1\n"})
    person.merges("T1", "squash")

    follow_up(other)

    assert origin.subjects("T3") == ["Do T2.1", "My own change", "Do T3.1"]
    assert origin.git("log", "-1", "--format=%an", origin.head("T2")) == "A Person"
    assert origin.diff("T3", world.branch("T2")) == ["A three.py"]
    heads, calls = [origin.head("T2"), origin.head("T3")], world.model.calls
    world.run("execute")
    assert follow_up(world)["done"] == []
    assert heads == [origin.head("T2"), origin.head("T3")]
    assert heads == [world.git("rev-parse", world.branch(name)) for name in ("T2", "T3")]
    assert world.model.calls == calls
    assert states(world) == ["done", "in review", "in review"]
    evidence = world.state("execution.json")["tickets"]["T2"]["evidence"]
    assert list(evidence["commits"]) == [heads[0]]


def test_with_no_remote_a_parents_commits_and_its_merge_are_followed(world):
    executed(world, 2).git("switch", world.branch("T1"))
    world.commit({"late.py": "late = 1\n"})
    world.git("switch", world.branch("T2"))
    before = world.git("rev-parse", "HEAD")

    assert "is checked out" in follow_up(world, expect=75)["error"]
    assert world.git("rev-parse", "HEAD") == before

    world.git("switch", "main")
    assert follow_up(world)["done"] == [f"T2: restacked on {world.branch('T1')}"]
    assert world.committed_tasks("T2") == ["T1.1", "", "T2.1"]

    world.git("merge", "--no-ff", "--no-edit", world.branch("T2"))
    assert len(follow_up(world)["done"]) == 2
    assert world.report()["state"] == "done"


@pytest.mark.parametrize("mend", ["rebase", "merge"])
def test_a_conflict_leaves_the_branch_until_a_person_mends_it(world, stack, origin, mend):
    person = Person(stack(2))
    person.merges("T1", "squash")
    follow_up_sees = person.commits(None, {"two.py": "two = 'theirs'\n"})
    before = origin.head("T2")

    result = follow_up(world, expect=1)

    assert "conflicts with main in two.py" in result["error"]
    assert origin.head("T2") == world.git("rev-parse", world.branch("T2")) == before
    assert states(world) == ["done", "in review"]

    person.visit("T2")
    advised = result["next"].split("`")[1].split()[1:]
    files = {"one.py": "first = 1\nsecond = 22\n", "two.py": "two = 'both'\n"}
    mended = person.resolves(advised if mend == "rebase" else ["merge", "origin/main"], files)
    person.commits(None, {"later.txt": "The base moves on.\n"})

    assert follow_up(world)["done"] == []
    assert origin.head("T2") == mended
    assert world.state("execution.json")["tickets"]["T2"]["base_commit"] == follow_up_sees
    assert_has_verdicts_for(world, "T2", mended)


def test_a_persons_merge_commit_is_kept_by_merging_too(world, stack, origin):
    person = Person(stack(2))
    person.commits("T1", {"late.py": "late = 1\n"})
    person.visit("T2")
    person.git("merge", "--no-edit", f"origin/{world.branch('T1')}")
    theirs = person.push()
    person.merges("T1", "squash")

    follow_up(world)

    assert origin.git("rev-parse", f"{origin.head('T2')}^") == theirs
    assert origin.diff("T2") == OWN_DIFF
    assert_has_verdicts_for(world, "T2", origin.head("T2"))
    assert follow_up(world)["done"] == []


def test_a_restack_that_fails_the_tests_is_not_pushed(world, stack, origin):
    world.configure(checks__test="! (test -e two.py && test -e rival.py)")
    person = Person(stack(2))
    person.commits("T1", {"rival.py": "rival = 1\n"})
    before = origin.head("T2")

    assert "is left as it was, since on top of" in follow_up(world, expect=1)["error"]
    assert origin.head("T2") == before


def test_a_push_during_a_restack_wins(world, stack, origin):
    person = Person(stack(2))
    person.merges("T1", "squash")
    person.visit("T2")
    person.git("commit", "--allow-empty", "--message", "Just in time")
    push = f"git -C {world.folder / 'person'} push --quiet origin HEAD"
    racing = {"PLAN_TO_PR_CHECKS__TEST": push, "PLAN_TO_PR_CHECKS__SANDBOX": "off"}

    follow_up(world, env=racing, expect=75)
    assert origin.head("T2") == person.git("rev-parse", "HEAD")

    follow_up(world)
    assert origin.subjects("T2") == ["Do T2.1", "Just in time"]


def test_unpushed_work_on_a_branch_restacked_elsewhere_is_kept(world, stack, origin):
    Person(stack(2)).merges("T1", "squash")
    world.git("switch", world.branch("T2"))
    world.commit({"mine.py": "mine = 1\n"})
    world.git("switch", "main")
    follow_up(clone(world, "other"))
    theirs = origin.head("T2")

    assert "Both are kept" in follow_up(world, expect=75)["error"]
    assert "mine.py" in world.files("T2")
    assert origin.head("T2") == theirs
