"""A disk that fills up, and folders that are read-only. The mounts are real, and private."""

import os
import re
import subprocess

import pytest

from tests.resume.outcome import checkout, stored_calls
from tests.support.replies import plan, task, ticket
from tests.support.tools import THOROUGH, require_tool, thorough

ONE = ticket("T1", task("T1.1", create=["a.py"]))
# Like a real suite, it fails when it cannot write, and does not say why.
TESTS = 'for f in cache.tmp "$TMPDIR/t"; do echo x > "$f" || exit 1; rm "$f"; done 2> /dev/null'
FULL = "No space left on device"


@pytest.fixture(scope="module", autouse=True)
def private_mounts():
    unshare = require_tool("unshare", install="it is part of util-linux")
    if subprocess.run([unshare, "-Urm", "true"]).returncode and not os.environ.get("CI"):
        pytest.skip("this machine allows no user namespaces")


class FullDisk:
    name = "a full disk"

    def __init__(self, *folders):
        self.folders = folders

    def fault(self, world):
        return {"fill": [world.folder / name for name in self.folders]}

    def judge(self, world, result):
        """A run that has nothing more to write there finishes."""
        if result.code:
            assert_names(result, FULL, "Free some space")
        assert not [call for call in world.model.calls if call.startswith("repair")]


def assert_names(result, cause, next_step):
    assert result.code == 2, result.text
    assert re.search(f"(?s)Error: .*{cause}.*Next: .*{next_step}", result.err), result.text
    assert "Traceback" not in result.text


# The steps after which each disk fills up, in successive runs.
MOMENTS = {
    "repo": ["cache.tmp", r"^write .*/calls\.jsonl", r"^os\.rename .*/prs/"],
    "home": ["worktree add .*-base", "cache.tmp", "worktree add .*-t1"],
    "tmp": [r"^os\.rename .*/tickets/"],
}


@pytest.mark.parametrize("disk", MOMENTS)
def test_execute_on_a_disk_that_fills_up(world, sweep, disk):
    world.configure(checks__test=TESTS)
    world.approved(ONE)

    sweep(f"execute, {disk}", "execute", after=MOMENTS[disk], blow=FullDisk(disk), whole=THOROUGH)

    assert world.committed_tasks() == ["T1.1"]
    assert world.read("a.py") == b"# T1.1\n"
    assert set(stored_calls(world).values()) == {1}
    assert world.state("execution.json")["tickets"]["T1"]["tasks"]["T1.1"]["attempt"] == 1


@thorough
def test_plan_and_approve_on_a_disk_that_fills_up(world, sweep):
    world.model.will_say("plan", plan(ONE))
    everything = {"after": [], "blow": FullDisk("repo", "home", "tmp"), "whole": True}

    sweep("plan", "plan", "Add a feature", **everything)
    sweep("approve", "approve", "--yes", **everything)

    assert world.report()["state"] == "approved"


def test_each_read_only_folder_is_named_and_costs_no_model_call(world):
    world.configure(checks__test="true")
    world.approved(ONE).run("ticket")
    (world.home / ".cache").mkdir(exist_ok=True)
    status, git = checkout(world), world.repo / ".git"
    folders = [world.repo, git, git / "objects", git / "refs", world.plan_folder]

    for folder in (*folders, world.home / ".cache", world.home):
        result = world.run("execute", fault={"read_only": [folder]}, expect=None)
        assert_names(result, "Read-only file system", "writable")
        assert str(world.repo if folder.is_relative_to(world.repo) else folder) in result.err
        assert (world.model.calls, checkout(world)) == (["plan"], status)

    everything = {"read_only": [world.repo, world.home]}
    assert world.plan_id in world.run("status", fault=everything).out
    # Another temporary folder is used instead.
    world.run("execute", fault={"read_only": [world.folder / "tmp"]})
    assert world.committed_tasks() == ["T1.1"]


def test_plan_in_a_read_only_or_full_checkout_asks_no_model(world):
    world.model.will_say("plan", plan(ONE))

    result = world.run("plan", "Add a feature", fault={"read_only": [world.repo]}, expect=None)

    assert_names(result, "Read-only file system", "writable")
    assert world.model.calls == []
    filling = FullDisk("repo").fault(world) | {"after": r"^os\.mkdir .*/plans$"}
    assert_names(world.run("plan", "Add a feature", fault=filling, expect=2), FULL, "Free")
    assert (world.model.calls, checkout(world)) == ([], "## main")
    world.run("plan", "Add a feature", fault={"read_only": [world.home]})
