import pytest

from tests.support.replies import file, task, ticket

T1 = ticket("T1", task("T1.1", create=["a.py"]))
GOOD = file("a.py", "A = 'good'\n")


def bad(number):
    return file("a.py", f"A = 'broken {number}'\n")


def will_fail(world, *tickets):
    world.configure(checks__test="! grep broken *.py")
    world.approved(T1, *tickets)
    world.model.will_say("code T1.1", bad(0))
    world.model.will_say("repair T1.1", bad(1), bad(2))
    return world


@pytest.fixture
def failed(world):
    will_fail(world).run("execute", expect=1)
    return world


def commit_on_the_branch(world, content):
    world.git("switch", world.branch())
    world.commit({"a.py": content}, "Do it myself")
    world.git("switch", "main")
    return world.git("rev-parse", world.branch())


def test_a_failing_test_is_fed_back_and_the_repair_joins_the_same_commit(world):
    will_fail(world).model.will_say("repair T1.1", GOOD)

    world.run("execute")

    [prompt] = world.model.prompts("repair T1.1")
    assert "a.py:A = 'broken 0'" in prompt
    assert (world.committed_tasks(), world.read("a.py")) == (["T1.1"], b"A = 'good'\n")


def test_a_failed_ticket_gets_no_pr_its_dependants_wait_and_a_hint_mends_it(world):
    child = ticket("T2", task("T2.1", create=["b.py"]), depends_on="T1")
    will_fail(world, child, ticket("T3", task("T3.1", create=["c.py"])))

    result = world.run("execute", "--jobs", "1", "--json", expect=1).json

    assert [t["state"] for t in result["plan"]["tickets"]] == ["failed", "to do", "in review"]
    assert world.model.calls.count("repair T1.1") == 2
    assert "discover T2" not in world.model.calls
    assert [page.name for page in (world.plan_folder / "prs").iterdir()] == ["T3.md"]
    assert world.committed_tasks() == []
    assert world.git("status", "--porcelain") == ""
    shown = world.run("show").out
    for part in ("+A = 'broken 2'", "a.py:A = 'broken 2'", "waits for T1", "--hint"):
        assert part in shown

    world.model.will_say("code T1.1", GOOD)
    result = world.run("execute", "--hint", "Say good, $HOME {{ x }}", "--json").json

    assert "Say good, $HOME {{ x }}" in world.model.prompts("code T1.1")[1]
    assert "Say good" not in world.model.prompts("code T2.1")[0]
    assert result["plan"]["state"] == "in review"
    assert world.model.calls.count("discover T1") == world.model.calls.count("code T3.1") == 1


def test_accept_takes_a_persons_commit_once_it_passes(failed):
    calls = failed.model.calls
    assert "git switch" in failed.run("execute", "--accept", "T1.1", expect=2).err
    assert "no task T7" in failed.run("execute", "--accept", "T7", "--dry-run", expect=2).err
    commit_on_the_branch(failed, "A = 'broken by me'\n")
    failed.run("execute", "--accept", "T1.1", expect=1)
    mine = commit_on_the_branch(failed, "A = 'mine'\n")
    steps = failed.run("execute", "--accept", "T1.1", "--dry-run").out

    failed.run("execute", "--accept", "t1.1", env={"PLAN_TO_PR_MODEL__PROVIDER": "gemini"})

    assert "take your commit as T1.1" in steps
    assert "model call" not in steps
    assert failed.git("rev-parse", f"{failed.branch()}^") == mine
    assert failed.committed_tasks() == ["", "", "T1.1"]
    assert failed.model.calls == calls
    assert "written by a person" in (failed.plan_folder / "prs" / "T1.md").read_text()


def test_a_task_that_changes_nothing_makes_no_commit_and_no_pr(world):
    world.approved(T1).model.will_say("code T1.1", "<<<NO-CHANGE>>>\nIt is there already.\n")

    result = world.run("execute", "--hint", "Unneeded", "--json")

    assert "It is there already." in result.err
    assert "the hint is not used" in result.err
    assert result.json["plan"]["tickets"][0]["pr_url"] is None
    assert world.committed_tasks() == []
