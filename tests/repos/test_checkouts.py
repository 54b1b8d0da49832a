"""Repositories as people have them. The checkout is always left as it was."""

import subprocess

import pytest

from tests.repos.helpers import contents, script
from tests.support.replies import edit, task, ticket


def test_uncommitted_work_and_a_merge_in_progress_are_left_alone(world):
    world.git("switch", "-c", "side")
    world.commit({"README.md": "side\n"})
    world.git("switch", "main")
    world.commit({"README.md": "main\n"})
    world.git("switch", "--detach")
    subprocess.run(["git", "merge", "side"], cwd=world.repo, env=world.env, capture_output=True)
    world.write({"calc.py": "UNCOMMITTED = 1\n", "staged.py": "UNCOMMITTED = 2\n"})
    world.git("add", "staged.py")
    (world.repo / ".git/index.lock").touch()
    before = contents(world.repo)

    warning = world.approved(request="Change calc").run("execute").err

    for words in ("merge in progress", "uncommitted changes", "detached HEAD", "only committed"):
        assert words in " ".join(warning.split())
    assert before.items() <= contents(world.repo).items()
    assert world.files() == ["README.md", "calc.py", "new.py"]
    assert "UNCOMMITTED" not in world.model.all_prompts()


@pytest.mark.parametrize("name", ["trunk", "master"])
def test_without_a_remote_the_base_is_the_current_branch(world, name):
    world.git("branch", "--move", name)
    assert world.planned().state("plan.json")["base"] == name


def test_origins_default_branch_beats_the_current_one(world):
    world.add_origin()
    world.git("push", "origin", "main:trunk")
    world.git("remote", "set-head", "origin", "trunk")
    assert world.planned().state("plan.json")["base"] == "trunk"


def test_no_commits(world):
    world.git("update-ref", "-d", "HEAD")
    assert "Make a first commit" in world.run("plan", "Add it", expect=2).err
    assert world.model.calls == []


def test_no_identity(world):
    (world.home / ".gitconfig").unlink()
    assert "git config --global user.name" in world.run("plan", "Add it", expect=2).err
    assert world.model.calls == []


def test_a_shallow_clone_can_push(world):
    world.commit({"second.py": ""})
    origin, world.repo = world.add_origin(), world.folder / "shallow"
    world.git("clone", "--depth=1", origin.as_uri(), world.repo, cwd=world.folder)
    world.configure(forge__push="true")
    world.approved().run("execute")
    assert world.git("show", f"{world.branch()}:new.py", cwd=origin) == "# T1.1"


def test_a_linked_worktree_finds_the_shared_hooks(world):
    script(world.repo / ".git/hooks/commit-msg", 'echo "Seen-By: hook" >> "$1"')
    world.git("worktree", "add", "-b", "topic", world.folder / "linked")
    world.repo = world.folder / "linked"
    world.approved().run("execute")
    assert world.committed_tasks(base="topic") == ["T1.1"]
    assert "Seen-By: hook" in world.git("log", "-1", "--format=%B", world.branch())
    assert world.git("status", "--porcelain") == ""


def test_inherited_git_variables_reach_neither_git_nor_checks(world):
    other = world.folder / "other"
    world.git("init", "--template=", other)
    world.configure(checks__test="git ls-files --error-unmatch *.py")
    before = contents(other)
    names = {"DIR": ".git", "WORK_TREE": ".", "INDEX_FILE": "i", "OBJECT_DIRECTORY": ".git/objects"}
    world.approved().run("execute", env={f"GIT_{n}": other / path for n, path in names.items()})
    assert world.committed_tasks() == ["T1.1"]
    assert contents(other) == before


def test_checks_see_what_a_sparse_checkout_hides(world):
    world.commit({"lib/needed.py": ""})
    world.git("sparse-checkout", "set", "--sparse-index", "docs")
    world.configure(checks__test="test -f lib/needed.py")
    world.approved(ticket("T1", task("T1.1", create=["lib/new.py"]))).run("execute")
    assert {"lib/needed.py", "lib/new.py"} <= set(world.files())
    assert not (world.repo / "lib").exists()


def test_personal_git_settings_and_odd_names_change_nothing(world):
    name = "caf\u00e9 [1].py"
    world.commit({name: "one = 1\ntwo = 2\n"})
    for setting in (
        *("core.autocrlf=true", "core.safecrlf=true", "color.ui=always", "diff.external=false"),
        *("branch.autoSetupMerge=always", "i18n.logOutputEncoding=UTF-16", "format.pretty=oneline"),
    ):
        world.git("config", *setting.split("="))
    world.approved(ticket("T1", task("T1.1", modify=[name])))
    world.model.will_say("code T1.1", edit(name, "two = 2", "two = 22"))
    world.run("execute")
    assert world.read(name) == b"one = 1\ntwo = 22\n"
    assert world.state("execution.json")["tickets"]["T1"]["tasks"]["T1.1"]["files"] == [name]
    assert world.git("for-each-ref", "--format=%(upstream)", "refs/heads/") == ""
    world.git("branch", "--force", world.branch(), "main")
    world.run("execute")
    assert world.read(name) == b"one = 1\ntwo = 22\n"


def test_a_submodule_and_the_edits_in_it_are_kept(world):
    world.git("clone", world.repo, "vendor")
    world.write({".gitmodules": '[submodule "vendor"]\npath = vendor\nurl = ./vendor\n'})
    world.git("add", ".")
    world.git("commit", "--message", "Add a submodule")
    world.git("submodule", "init")
    world.git("config", "submodule.recurse", "true")
    world.write({"vendor/calc.py": "edited\n"})
    world.approved().run("execute")
    assert world.git("diff", "--name-only", "main", world.branch()) == "new.py"
    assert (world.repo / "vendor/calc.py").read_text() == "edited\n"


def test_commits_are_signed_when_git_is_told_to(world):
    signer = script(
        world.folder / "signer",
        'cat > /dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo "a signature"',
    )
    world.approved()
    world.git("config", "commit.gpgSign", "true")
    world.git("config", "gpg.program", signer)
    world.run("execute")
    assert "gpgsig a signature" in world.git("cat-file", "commit", world.branch())


def test_a_tracked_plan_folder_is_refused(world):
    world.approved().git("add", "--force", world.plan_folder / "approval.json")
    assert "git rm -r --cached .plan-to-pr/plans" in world.run("execute", expect=2).err
    assert world.model.calls == ["plan"]
