"""Several clones, which share only origin."""

import pytest

from tests.batch.conftest import ONE, TWO_TASKS, ask_for, batch, subjects
from tests.repos.helpers import script
from tests.support.replies import task, ticket
from tests.support.tools import thorough

NO_SETTINGS = {"PLAN_TO_PR_FORGE__PUSH": None}


def test_one_clone_plans_a_second_approves_and_a_third_executes(world, fleet):
    own = world.planned(ONE, request="My own").plan_id
    flags = ask_for(world, "Add a", "Add b")
    a, b = batch(world, *flags, cwd=fleet.clone())["planned"]

    assert world.run("show", "--plan", a, "--json").json["plan"]["request"] == "Add a"
    world.run("approve", "--yes", "--plan", a)
    world.run("reject", "--reason", "No", "--plan", b)
    runner = fleet.clone()
    result = batch(world, *flags, cwd=runner, env=NO_SETTINGS)

    assert (result["planned"], subjects(result["opened"])) == ([], [(a, "T1")])
    assert len(fleet.ticket_branches()) == 1 and fleet.refs("refs/plan-to-pr") == []
    assert world.report()["id"] == own
    assert "--plan" in world.run("approve", "--yes", cwd=runner, expect=2).err
    assert world.git("status", "--porcelain", cwd=runner) == ""


def test_a_labelled_ticket_is_planned_once_however_it_is_edited(world, fleet, github):
    fleet.use(github)
    ask_for(world)
    key = github.person_files("Add a", "With tests.", ["wanted"])
    github.person_files("Not this", "")

    first = batch(world, "--label", "wanted")
    github.person_edits(key, title="Add a, please")
    second = batch(world, cwd=fleet.clone(), env={"PLAN_TO_PR_BATCH__LABEL": "wanted"})

    assert [item["plan"] for item in second["awaiting_approval"]] == first["planned"]
    (prompt,) = world.model.prompts("plan")
    assert "With tests." in prompt

    world.run("approve", "--yes", "--plan", first["planned"][0])
    world.run("ticket", "--plan", first["planned"][0])
    assert f"[the original ticket]({github.url}/acme/app/issues/{key})" in github.tickets()[-1].body


@thorough
def test_a_request_that_cannot_be_planned_is_parked_for_every_clone(world, fleet):
    flags = ask_for(world, "Add a")
    world.model.will_say("plan", "No plan.")
    world.configure(batch__park_after=1)
    batch(world, *flags, expect=1)
    paid, other = world.model.calls, fleet.clone()

    assert len(batch(world, *flags, cwd=other)["parked"]) == 1
    assert world.model.calls == paid
    assert batch(world, *ask_for(world, "Add a"), "--retry-parked", cwd=other)["planned"]


def test_finished_tasks_of_an_unfinished_ticket_reach_the_next_runner(world, fleet):
    world.approved(TWO_TASKS)
    batch(world, cwd=fleet.clone(), env={"PLAN_TO_PR_BATCH__MAX_TOTAL_CALLS": 1}, expect=6)
    assert fleet.ticket_branches() == []

    assert batch(world, cwd=fleet.clone())["opened"]
    assert world.model.calls == ["plan", "code T1.1", "code T1.2"]
    assert fleet.refs("refs/plan-to-pr") == []


def test_a_shallow_clone_sees_a_merge_that_lies_below_its_edge(world, fleet):
    world.approved(ONE, ticket("T2", task("T2.1", create=["c.py"]), depends_on="T1"))
    world.run("execute", "--ticket", "T1")
    world.git("merge", "--squash", world.branch())
    world.git("commit", "--message", "Squashed")
    world.commit({"a.py": "A = 2\n"})
    world.git("push", "origin", "main")

    assert subjects(batch(world, cwd=fleet.clone())["opened"]) == [(world.plan_id, "T2")]
    child = next(ref for ref in fleet.ticket_branches() if "/t2-" in ref)
    assert fleet.git("rev-parse", f"{child}^") == fleet.git("rev-parse", "main")


@pytest.mark.parametrize("same", [True, pytest.param(False, marks=thorough)])
def test_a_fresh_clone_knows_the_squash_of_a_deleted_branch_by_its_content(world, fleet, same):
    world.approved(ONE).run("execute")
    world.commit({"other.py": "B = 1\n"})
    world.commit({"a.py": world.read("a.py") if same else "A = 2\n"}, "With no trailers")
    world.git("push", "origin", "main", f":{world.branch()}")

    assert batch(world, cwd=fleet.clone())["open_prs"] == (0 if same else 1)


@pytest.mark.parametrize(
    "moment", ["pushed", *(pytest.param(m, marks=thorough) for m in ("coding", "opened"))]
)
def test_a_killed_runners_work_is_finished_once_and_its_clone_recovers(
    world, fleet, github, moment
):
    fleet.use(github)
    world.approved(TWO_TASKS)
    kill, once = "kill -9 $(cat $HOME/pid)", "[ -e $HOME/pid ] || exit 0"
    if moment == "coding":
        world.model.before_answering("code T1.2", f"[ -e $HOME/pid ] && {kill}")
    elif moment == "pushed":
        script(fleet.origin / "hooks/post-receive", f"{once}\ngrep -q heads/.*/t1- && {kill}")
    else:
        opened = "git show $new:execution.json 2>/dev/null | grep -q '\"pull\": {'"
        hook = f"{once}\nread old new ref\nif {opened}; then {kill}; exit 1; fi"
        script(fleet.origin / "hooks/pre-receive", hook)
    with world.start("batch") as runner:
        (world.home / "pid").write_text(str(runner.pid))
        runner.communicate()
    (world.home / "pid").unlink()
    assert runner.returncode == -9

    other = fleet.clone()
    assert "holds the lease" in batch(world, cwd=other)["deferred"][0]["text"]
    fleet.git("update-ref", "-d", fleet.lease)
    assert batch(world, cwd=other, env={"GIT_COMMITTER_NAME": "Other"})["opened"]
    batch(world)
    world.run("execute")

    assert len(github.tickets()) == len(github.pulls()) == len(fleet.ticket_branches()) == 1
    assert world.git("rev-parse", world.branch()) == fleet.git("rev-parse", world.branch())
    assert all(task["checks"] for task in world.report()["tickets"][0]["tasks"])
    assert world.model.calls.count("code T1.1") == (2 if moment == "coding" else 1)
