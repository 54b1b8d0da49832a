"""`init`, `doctor` and `clean`."""

import re
import tomllib

import pytest

from plan_to_pr.core.config import Config


def findings(result):
    return {check["name"]: check["result"] for check in result.json["checks"]}


def test_init_writes_what_the_repo_shows_and_never_overwrites(world):
    world.commit({"package.json": '{"scripts": {"test": "node --test"}}'})
    path = world.repo / ".plan-to-pr" / "config.toml"

    world.run("init")

    assert "npm" in tomllib.loads(path.read_text())["checks"]["test"]
    uncommented = re.sub(r"(?m)^# (\w+ = )", r"\1", path.read_text())
    assert Config.model_validate(tomllib.loads(uncommented)).base == "main"
    path.write_text("# mine\n")
    assert world.run("init", "--json").json["written"] is False
    assert path.read_text() == "# mine\n"


def test_init_assumes_no_test_command(world):
    assert "No test command was found" in world.run("init").out
    assert tomllib.loads((world.repo / ".plan-to-pr/config.toml").read_text())["checks"] == {}


def test_doctor_reports_every_problem_at_once(world):
    (world.home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    world.configure(model__provider="gemini", checks__test="no-such-runner -q")

    result = world.run("doctor", "--json", expect=2)

    problems = {name for name, found in findings(result).items() if found == "problem"}
    assert problems == {"identity", "model", "test"}
    assert "GEMINI_API_KEY" in result.out


def test_doctor_calls_a_check_ok_only_after_running_it(world):
    world.configure(checks__test="test -f calc.py", checks__lint="echo untidy; seq 99; exit 127")
    world.configure(checks__sandbox="off")

    looked = findings(world.run("doctor", "--json"))
    ran = world.run("doctor", "--run-checks", "--json", expect=2)

    assert (looked["model"], looked["test"], looked["lint"]) == ("ok", "unchecked", "unchecked")
    assert (findings(ran)["test"], findings(ran)["lint"]) == ("ok", "problem")
    assert "\\nuntidy" in ran.out and "\\n50\\n" in ran.out
    shown = world.run("doctor", "--run-checks", expect=2).out
    assert " untidy\n" in shown and " 99\n" in shown and " 50\n" not in shown
    assert world.model.calls == []
    assert world.git("worktree", "list").count("\n") == 0


@pytest.mark.parametrize(
    ("host", "remedy"), [("git.example.invalid", "GITEA_URL"), ("gitlab.com", "GITLAB_TOKEN")]
)
def test_doctor_and_plan_say_why_prs_stay_local(world, host, remedy):
    world.git("remote", "add", "origin", f"https://{host}/team/calc.git")
    world.env["GIT_ALLOW_PROTOCOL"] = "file"

    checks = world.run("doctor", "--json").json["checks"]

    [auto] = (check for check in checks if check["name"] == "auto")
    assert host in auto["detail"]
    assert remedy in auto["next_step"]
    assert remedy in world.run("plan", "Add a feature", expect=1).err
    world.configure(forge__provider="local")
    assert "auto" not in findings(world.run("doctor", "--json"))


def test_clean_removes_worktrees_only_of_finished_plans_and_keeps_branches(world):
    world.approved().run("execute", env={"PLAN_TO_PR_BUDGET__MAX_CALLS": 2}, expect=6)
    assert world.run("clean", "--json").json["kept"] == [world.plan_id]
    world.run("execute")

    world.run("clean")

    assert world.git("worktree", "list").count("\n") == 0
    assert world.committed_tasks() == ["T1.1"]
