"""Torn, damaged and deleted state, and `restore` and `clean`."""

import json
import shutil

import pytest

from tests.repos.helpers import TWO_TASKS, stop_before_second_task


@pytest.mark.parametrize(("cut", "asked"), [(40, 2), (1, 1)], ids=["torn", "no line end"])
def test_only_a_torn_last_journal_line_is_asked_again(world, cut, asked):
    broken = {"PLAN_TO_PR_CHECKS__TEST": "test ! -e a.py || exit 127"}
    world.approved(TWO_TASKS).run("execute", env=broken, expect=1)
    journal = world.plan_folder / "calls.jsonl"
    journal.write_bytes(journal.read_bytes()[:-cut])
    world.run("execute")
    stages = [json.loads(line)["key"]["stage"] for line in journal.read_text().splitlines()]
    assert stages == ["plan", "discover", "code", "code"]
    assert world.model.calls.count("code T1.1") == asked


def test_a_damaged_journal_line_is_named(world):
    journal = world.approved().plan_folder / "calls.jsonl"
    journal.write_bytes(journal.read_bytes() + b"{oops\n")
    assert "line 2" in world.run("execute", expect=2).err


def test_each_damaged_file_is_named_and_restored(world):
    stop_before_second_task(world)
    damages = {"plan.json": b"", "execution.json": b"[]", "tickets.json": b"\xff\x00{"}
    for name, damage in {**damages, "approval.json": b'{"version": 1}'}.items():
        path = world.plan_folder / name
        sound = path.read_bytes()
        path.write_bytes(damage)
        error = world.run("execute", expect=2 if name in damages else 3).err
        assert f"plan-to-pr restore {name}" in " ".join(error.split())
        assert world.run("restore", "--json").json["restored"] == [name]
        assert path.read_bytes() == sound
        assert path.with_name(f"{name}.replaced").read_bytes() == damage
    world.run("execute")
    assert world.committed_tasks() == ["T1.1", "T1.2"]


def test_records_older_than_the_branch_redo_no_task(world):
    path = world.approved(TWO_TASKS).plan_folder / "execution.json"
    older = path.read_bytes()
    world.run("execute")
    world.commit({"later.py": ""})
    path.write_bytes(older)
    world.run("execute")
    assert world.committed_tasks() == ["T1.1", "T1.2"]
    assert world.state("execution.json")["spend"]["calls"] == len(world.model.calls) == 4


def test_after_git_clean_all_comes_back_but_the_approval(world):
    stop_before_second_task(world)
    world.git("clean", "-fdx")
    assert f"restore --plan {world.plan_id}" in world.run("execute", expect=2).err
    world.run("restore", "--plan", world.plan_id)
    world.run("execute", expect=3)
    world.run("approve", "--yes")
    world.run("execute")
    assert world.committed_tasks() == ["T1.1", "T1.2"]
    assert world.model.calls.count("code T1.1") == 1


def test_what_a_kill_inside_git_or_a_write_leaves_is_cleared(world):
    stop_before_second_task(world)
    (worktree,) = (world.repo / ".git/worktrees").iterdir()
    (worktree / "locked").write_text("initializing")
    (worktree / "commondir").write_text("")
    (world.repo / f".git/refs/heads/{world.branch()}.lock").touch()
    (world.plan_folder / ".execution.json.0123abcd.tmp").touch()
    world.run("execute")
    assert world.committed_tasks() == ["T1.1", "T1.2"]
    assert not list(world.plan_folder.glob(".*"))


def test_a_newer_format_asks_for_an_upgrade(world):
    world.approved().edit_plan(lambda plan: plan.update(version=2))
    assert "Upgrade plan-to-pr" in world.run("execute", expect=2).err


def test_clean_removes_only_finished_plans_worktrees(world):
    def worktrees():
        return world.git("worktree", "list").splitlines()[1:]

    world.git("worktree", "add", "--detach", world.folder / "unplugged")
    shutil.rmtree(world.folder / "unplugged")
    stop_before_second_task(world)
    assert world.run("clean", "--json").json["kept"] == [world.plan_id]
    assert len(worktrees()) == 2
    world.run("execute")
    assert len(world.run("clean", "--json").json["removed"]) == 1
    assert ["unplugged" in line for line in worktrees()] == [True]
    assert not list(world.home.glob(".cache/plan-to-pr/worktrees/*"))
    assert world.committed_tasks() == ["T1.1", "T1.2"]
