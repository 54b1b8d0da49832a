"""forge.push = true, against a bare repository."""

import pytest

from tests.repos.helpers import TWO_TASKS, commit_on, script, stop_before_second_task


@pytest.fixture
def origin(world):
    world.configure(forge__push="true")
    return world.add_origin()


def clone(world, origin, *options):
    world.git("clone", *options, origin.as_uri(), world.folder / "second")
    return world.folder / "second"


def test_only_our_branches_are_published_from_origins_base(world, origin):
    world.commit({"upstream.py": ""})
    world.git("push", "origin", "main")
    world.git("update-ref", "refs/remotes/origin/main", "main^")
    world.git("reset", "--hard", "main^")
    world.commit({"private.py": ""})
    world.git("tag", "--annotate", "--message=Mine", "mine", "main^")
    world.git("config", "push.followTags", "true")
    world.approved().run("execute")
    plan_branch = f"plan-to-pr/{world.plan_id}/plan"
    refs = world.git("for-each-ref", "--format=%(refname:short)", cwd=origin).split()
    assert refs == ["main", plan_branch, world.branch()]
    published = world.git("log", "--all", "--name-only", "--format=", cwd=origin).split()
    assert "upstream.py" in world.files()
    assert "execution.json" in published
    assert not {"private.py", "calls.jsonl"} & set(published)
    assert world.git("for-each-ref", "--format=%(upstream)", "refs/heads/") == ""


@pytest.mark.parametrize("options", [[], ["--depth=1"]])
def test_a_second_clone_executes_and_the_first_catches_up(world, origin, options):
    world.approved()
    world.run("execute", "--plan", world.plan_id, cwd=clone(world, origin, *options))
    world.run("execute")
    assert world.committed_tasks() == ["T1.1"]
    assert world.git("rev-parse", world.branch()) == world.git(
        "rev-parse", world.branch(), cwd=origin
    )
    assert world.model.calls == ["plan", "discover T1", "code T1.1"]


def test_a_rejection_in_another_clone_stops_this_one(world, origin):
    second = clone(world.approved(), origin)
    assert f"restore --plan {world.plan_id}" in world.run("show", cwd=second, expect=2).err
    world.run("restore", "--plan", world.plan_id, cwd=second)
    world.run("reject", "--reason", "Not this quarter", "--plan", world.plan_id, cwd=second)
    assert "Not this quarter" in world.run("execute", expect=4).err


@pytest.mark.parametrize("places", [["heads"], ["heads", "remotes/origin"]])
def test_a_deleted_plan_branch_does_not_bring_a_withdrawn_approval_back(world, origin, places):
    world.approved()
    for place in places:
        world.git("update-ref", "-d", f"refs/{place}/plan-to-pr/{world.plan_id}/plan")
    (world.plan_folder / "approval.json").unlink()
    world.run("execute", expect=3)


def test_diverged_plan_branches_are_both_kept_and_the_advice_works(world, origin):
    second = clone(world.planned(), origin)
    name = f"plan-to-pr/{world.plan_id}/plan"
    refusing = script(origin / "hooks/pre-receive", "echo closed for the night; exit 1")
    assert "closed for the night" in world.run("approve", "--yes", expect=2).err
    refusing.unlink()
    world.run("reject", "--reason", "No", "--plan", world.plan_id, cwd=second)
    tips = [world.git("rev-parse", name, cwd=where) for where in (world.repo, origin)]

    said = " ".join(world.run("execute", expect=75).err.split())

    assert [world.git("rev-parse", name, cwd=where) for where in (world.repo, origin)] == tips
    git_command, our_command = said.split("`")[1::2]
    world.git(*git_command.split()[1:])
    world.run(*our_command.split()[1:])
    world.run("execute", expect=4)
    assert world.git("for-each-ref", "--format=%(upstream)", "refs/heads/") == ""


def test_a_reviewers_pushed_commit_is_never_overwritten(world, origin):
    stop_before_second_task(world)
    second, branch = clone(world, origin), world.branch()
    world.git("commit", "--allow-empty", "--message=Theirs", cwd=second)
    world.git("push", "origin", f"HEAD:refs/heads/{branch}", cwd=second)
    theirs = world.git("rev-parse", "HEAD", cwd=second)
    assert "diverged" in world.run("execute", expect=75).err
    assert world.git("rev-parse", branch, cwd=origin) == theirs
    world.git("switch", branch)
    world.git("merge", "--no-edit", theirs)
    world.git("switch", "main")
    world.run("execute")
    assert theirs in world.git("rev-list", branch, cwd=origin)


def test_a_pr_names_a_persons_commit_once_it_is_checked(world, origin):
    world.approved(TWO_TASKS).run("execute")
    theirs = commit_on(world, world.branch(), {"a.py": "# mine\n"})
    world.run("execute")
    assert world.git("rev-parse", world.branch(), cwd=origin) == theirs
    assert f"checked here: {theirs[:7]}" in (world.plan_folder / "prs/T1.md").read_text()
