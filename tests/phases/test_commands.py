"""What every command shares: JSON, the next step, --repo, --plan and exit codes."""

import os
import re
import shlex
import signal
from pathlib import Path

import pytest

from tests.support.replies import plan, task, ticket

ONE_TICKET = plan(ticket("T1", task("T1.1", create=["new.py"])))
JOURNEY = [
    (["init"], "config"),
    (["doctor"], "checks"),
    (["plan", "Add a feature"], "plan"),
    (["revise", "Keep it small"], "changes"),
    (["reject", "--reason", "Not yet"], "plan"),
    (["approve", "--yes"], "commands"),
    (["ticket"], "plan"),
    (["execute", "--dry-run"], "steps"),
    (["execute"], "plan"),
    (["show"], "plan"),
    (["status"], "plans"),
    (["restore"], "restored"),
    (["clean"], "removed"),
]


@pytest.fixture
def scripted(world):
    world.model.will_say("plan", ONE_TICKET)
    world.model.will_say("revise", ONE_TICKET)
    world.model.will_say("code T1.1", "<<<FILE new.py>>>\nNEW = 1\n<<<END>>>\n")
    return world


def test_every_command_prints_one_json_document_from_outside_the_repo(scripted):
    for args, field in JOURNEY:
        result = scripted.run(*args, "--json", "--repo", scripted.repo, cwd=scripted.home).json

        assert (result["ok"], result["exit_code"], result["error"]) == (True, 0, None)
        assert field in result
        assert f"--repo {scripted.repo}`" in result["next"]
    assert list(scripted.home.glob(".plan-to-pr")) == []


def test_every_command_ends_with_what_to_run_next_from_a_subfolder(scripted):
    scripted.commit({"deep/er/note.txt": "x\n"})
    for args, _ in JOURNEY:
        result = scripted.run(*args, cwd=scripted.repo / "deep" / "er")

        assert re.match(r"Next: .*`plan-to-pr ", result.out.splitlines()[-1])
        assert "\x1b" not in result.text
    assert scripted.git("status", "--porcelain") == "?? .plan-to-pr/"
    assert not (scripted.repo / "deep" / "er" / ".plan-to-pr").exists()


def test_the_suggested_command_works_as_printed(world):
    world.approved()
    moved = world.repo.rename(world.folder / "it's a repo")
    suggested = world.run("--repo", moved, "--json", "show", cwd=world.home).json["next"]

    command = shlex.split(re.search("`plan-to-pr (.*?)`", suggested)[1])

    assert "[in review]" in world.run(*command, cwd=world.home).out


@pytest.mark.parametrize(
    "cases",
    [
        {"": "Missing command", "exec": "execute", "show --nope": "--nope", "reject": "--reason"},
        {"execute --jobs 0": "--jobs", "plan two words": "words", "show --json=yes": "--json"},
        {"plan": "either", "plan ''": "empty", "plan x --file y": "either"},
        {"plan --file gone.txt": "gone.txt", "plan x --base nope": "nope", "execute": "no plan"},
        {"show --repo nowhere": "nowhere", "status --repo ../home": "git"},
    ],
)
def test_bad_usage_exits_2_with_one_json_document(world, cases):
    for line, cause in cases.items():
        flag = [] if "--json" in line else ["--json"]
        result = world.run(*shlex.split(line), *flag, expect=2)

        assert (result.json["ok"], result.json["exit_code"]) == (False, 2)
        assert cause in result.json["error"]
        assert result.err.splitlines()[-1] == f"Next: {result.json['next']}"
    assert world.model.calls == []


def test_a_slip_at_the_keyboard_gets_the_command_that_was_meant(world):
    assert 'quotes: `plan-to-pr plan "..."`' in world.run("plan", "two", "words", expect=2).err
    assert '`plan-to-pr plan "REQUEST"`' in world.run("Add a feature", expect=2).err
    assert "`plan-to-pr gates run --help`" in world.run("gates", "run", "--no", expect=2).err
    assert world.run("help", "gates", "run").out == world.run("gates", "run", "--help").out
    assert world.run(expect=2).err == world.run("--help").out


def test_help_imports_none_of_the_work(world):
    with world.start("--help", env={"PYTHONPROFILEIMPORTTIME": 1}, text=True) as process:
        imported = set(re.findall(r"(?m)\| +([\w.]+)$", process.communicate()[0]))

    assert "plan_to_pr.cli.app" in imported
    assert imported & {"pydantic", "rich", "git", "plan_to_pr.pipeline", "plan_to_pr.core"} == set()


def test_the_version_comes_as_text_or_json(world):
    number = world.run("--version", "--json").json["version"]

    assert world.run("--version").out == f"plan-to-pr {number}\n"


def test_the_newest_plan_is_the_default_and_plan_picks_another(world):
    older, newer = world.planned(request="Zebra").plan_id, world.planned(request="Ant").plan_id

    world.run("approve", "--yes", "--plan", older.upper())

    assert world.report()["id"] == newer
    listed = [(p["id"], p["state"]) for p in world.run("status", "--json").json["plans"]]
    assert listed == [(newer, "awaiting approval"), (older, "approved")]
    assert f"Did you mean {older}?" in world.run("show", "--plan", "zebra", expect=2).err


def test_a_reached_budget_exits_6_and_resumes_once_raised(world):
    world.approved()

    stopped = world.run("execute", "--json", env={"PLAN_TO_PR_BUDGET__MAX_CALLS": 2}, expect=6)
    world.run("execute")

    assert "max_calls" in stopped.json["error"] + stopped.json["next"]
    assert stopped.json["plan"]["state"] == "in progress"
    assert world.model.calls == ["plan", "discover T1", "code T1.1"]


def test_a_second_run_exits_75_and_an_interrupted_one_130(world):
    world.approved()
    world.model.before_answering("code T1.1", "echo asked > asked; exec sleep 120")
    asked = world.model.folder / "asked"
    os.mkfifo(asked)
    with world.start("execute", text=True) as first:
        try:
            asked.read_text()
            assert "Another run" in world.run("execute", expect=75).err
            assert world.report()["state"] == "in progress"
        finally:
            first.send_signal(signal.SIGTERM)
        said = first.communicate()[0]

    assert first.returncode == 130
    assert said.endswith("Next: Run the same command again to resume.\n")


def test_a_bug_exits_70_with_its_traceback_in_a_log_and_no_secret(world):
    key = "AIza" + "b" * 35
    plugin = world.folder / "plugin"
    (plugin / "buggy-1.dist-info").mkdir(parents=True)
    (plugin / "buggy-1.dist-info" / "METADATA").write_text("Name: buggy\nVersion: 1\n")
    entry = "[plan_to_pr.models]\nbuggy = buggy:Model\n"
    (plugin / "buggy-1.dist-info" / "entry_points.txt").write_text(entry)
    (plugin / "buggy.py").write_text(f"def Model(setup):\n    raise KeyError({key!r})\n")
    env = {"PYTHONPATH": plugin, "PLAN_TO_PR_MODEL__PROVIDER": "buggy", "GEMINI_API_KEY": key}

    with world.start("plan", "Add a feature", env=env, text=True) as process:
        said = process.communicate()[0]

    assert process.returncode == 70
    assert "Traceback" not in said
    log = Path(re.search(r"is in (\S+\.log)", said)[1]).read_text()
    assert "buggy.py" in log
    assert key not in log + said
