"""`init --schedule`."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from plan_to_pr.pipeline.batch import schedule
from tests.batch.conftest import ONE
from tests.support.tools import require_tool, thorough

TOOLS = Path(__file__).parents[2] / ".tools" / "actionlint" / "bin"
WORKFLOW = ".github/workflows/plan-to-pr.yml"


def lint(world):
    actionlint = require_tool("actionlint", install="run .ci/install-actionlint", folders=[TOOLS])
    env = world.environment({"PATH": f"{actionlint.parent}:{world.env['PATH']}"})
    return subprocess.run([actionlint], cwd=world.repo, env=env, capture_output=True, text=True)


def test_the_github_workflow_passes_actionlint_with_least_permissions(world):
    result = world.run("init", "--schedule", "GitHub", env={"PLAN_TO_PR_MODEL__PROVIDER": None})
    text = (world.repo / WORKFLOW).read_text()
    workflow = yaml.safe_load(text)

    assert (lint(world).returncode, lint(world).stdout) == (0, "")
    assert "GEMINI_API_KEY" in result.out and "secrets.GEMINI_API_KEY" in text
    granted = workflow["jobs"]["batch"]["permissions"]
    writes = {name for name, level in granted.items() if level == "write"}
    assert (workflow["permissions"], writes) == ({}, {"contents", "issues", "pull-requests"})

    world.write({WORKFLOW: text.replace("github.token", "github.tokens")})
    assert "exists" in world.run("init", "--schedule", "github").out
    assert "tokens" in lint(world).stdout


def test_the_job_installs_the_commit_that_is_installed_here(world, monkeypatch):
    source = {"url": "https://git.invalid/p.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    installed = SimpleNamespace(read_text=lambda _: json.dumps(source))
    monkeypatch.setattr(schedule, "distribution", lambda _: installed)
    values = {"package": schedule._package(), "secrets": [], "flags": ""}

    world.write({WORKFLOW: schedule._template("github.yml").render(values)})

    assert "'git+https://git.invalid/p.git@abc'" in (world.repo / WORKFLOW).read_text()
    assert lint(world).returncode == 0


@pytest.mark.parametrize("existing", [None, "test:\n  script: make\n"])
def test_the_gitlab_job_is_included_or_left_to_include(world, existing):
    if existing:
        world.write({".gitlab-ci.yml": existing})

    result = world.run("init", "--schedule", "gitlab")

    main = (world.repo / ".gitlab-ci.yml").read_text()
    assert main == (existing or "include: .gitlab/plan-to-pr.yml\n")
    assert ("Add `include:" in result.out) == bool(existing)


@thorough
def test_the_gitlab_script_runs_in_a_detached_shallow_checkout(world, fleet):
    world.approved(ONE).run(
        "init", "--schedule", "gitlab", env={"PLAN_TO_PR_BOARD__PROVIDER": "local"}
    )
    job = yaml.safe_load((world.repo / ".gitlab/plan-to-pr.yml").read_text())["plan-to-pr"]
    checkout = fleet.clone()
    world.git("switch", "--detach", cwd=checkout)
    world.git("remote", "set-url", "origin", "/only-for-reading", cwd=checkout)
    (world.home / ".gitconfig").unlink()
    variables = {name: value for name, value in job["variables"].items() if name.startswith("GIT_")}
    variables |= {"CI_SERVER_URL": world.folder, "CI_PROJECT_PATH": "origin"}
    env = world.environment(variables | {"CI_DEFAULT_BRANCH": "main"})

    subprocess.run(["sh", "-ec", "\n".join(job["script"])], cwd=checkout, env=env, check=True)

    assert len(fleet.ticket_branches()) == 1


@thorough
def test_the_crontab_line_runs_a_batch_with_crons_short_path(world):
    to_do = (
        world.approved(ONE).run("init", "--schedule", "cron", "--json").json["schedule"]["to_do"]
    )
    command = to_do[0].split("`")[3].split(" ", 5)[5]

    env = world.environment({"PATH": "/usr/bin:/bin"})
    subprocess.run(command, shell=True, cwd=world.home, env=env, check=True)

    assert "1 PR opened" in (world.repo / ".git/plan-to-pr-batch.log").read_text()


def test_an_unknown_scheduler_writes_nothing(world):
    assert "github, gitlab, cron" in world.run("init", "--schedule", "jenkins", expect=2).err
    assert world.git("status", "--porcelain") == ""
