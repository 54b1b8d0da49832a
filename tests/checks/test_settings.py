"""Each [checks] setting has an effect. Some are flipped where their subject is tested."""

import json
import re
from pathlib import Path

import pytest

from plan_to_pr.core.checks_config import ChecksConfig
from tests.checks.helpers import pull, said
from tests.repos.helpers import script
from tests.support.replies import task, ticket

TWO_TICKETS = [ticket(f"T{n}", task(f"T{n}.1", create=[f"t{n}.py"])) for n in (1, 2)]


def test_every_setting_is_set_by_some_test():
    files = [
        *Path(__file__).parent.glob("*.py"),
        Path(__file__).parents[1] / "repos/test_checks.py",
    ]
    used = re.findall(r"checks__(\w+)=", "".join(file.read_text() for file in files))
    assert set(used) == set(ChecksConfig.model_fields)


def test_env_passes_only_what_it_names_and_approval_shows_it(world):
    world.write({".env": "DB_PASSWORD=made-up-1\n"})
    world.env["DATABASE_URL"] = "sqlite://"
    world.configure(checks__test='test "$DATABASE_URL $DB_PASSWORD" = "sqlite:// made-up-"1')
    world.approved().run("execute", expect=2)

    world.configure(checks__env="DATABASE_URL,DB_PASSWORD", checks__network="true")
    world.configure(checks__parallel="true")
    (world.plan_folder / "approval.json").unlink()
    shown = said(world.run("approve", "--yes"))
    world.run("execute")

    for part in ("DATABASE_URL, DB_PASSWORD", "with network", "at the same time"):
        assert part in shown
    assert "made-up-1" not in shown + pull(world)


@pytest.mark.parametrize("name", ["GEMINI_API_KEY", "gh_token", "TRELLO_API_SECRET", "A=b"])
def test_env_never_passes_our_keys(name):
    with pytest.raises(ValueError, match=r"never gets our keys|names only"):
        ChecksConfig(env=[name])


def test_checks_take_turns_unless_parallel(world):
    busy, pipe = world.folder / "busy", world.folder / "pipe"
    world.approved(*TWO_TICKETS).configure(checks__sandbox="off", checks__timeout_seconds=60)
    # Opening a pipe blocks until its other end is opened, so neither check can end alone.
    meet = f"mkfifo {pipe}; [ -e t1.py ] && echo > {pipe}; [ -e t2.py ] && cat {pipe}; true"
    world.configure(checks__test=meet, checks__parallel="true")
    world.run("execute")

    world.git("branch", "-D", world.branch("T1"), world.branch("T2"))
    alone = f"mkdir {busy} || touch {busy}.twice; sleep 0.5; rmdir {busy}; true"
    world.configure(checks__test=alone, checks__parallel="false")
    world.run("execute")
    assert not (world.folder / "busy.twice").exists()


def test_a_command_that_hangs_is_ended(world):
    world.approved().configure(checks__test="sleep 600 & wait", checks__timeout_seconds=0.2)
    assert "checks.timeout_seconds" in world.run("execute", expect=2).err


def test_a_wrapper_runs_every_command(world):
    log = world.folder / "wrapped"
    wrapper = script(
        world.folder / "jail", f'echo $1 $(ls $2/calc.*|wc -l) >> {log}; shift 2; "$@"'
    )
    world.configure(checks__wrapper=f"{wrapper} {{network}} {{worktree}}")
    world.configure(checks__setup="true", checks__test="true")
    world.approved().run("execute")
    assert log.read_text().splitlines() == ["host 1", "none 1"] * 2
    assert "in the wrapper `jail`" in pull(world)


def test_a_sub_project_runs_in_its_folder_when_that_changes(world):
    world.commit({"web/index.js": "", "api/main.py": ""})
    projects = [
        {"path": "web/", "setup": "touch ready", "test": "test -e ready -a -e index.js"},
        {"path": "api", "test": "false"},
    ]
    world.configure(checks__projects=json.dumps(projects))
    world.approved(ticket("T1", task("T1.1", create=["web/notes.txt"]))).run("execute")
    assert "**test: passed** (`test -e ready -a -e index.js (in web)`)" in pull(world)
    assert "test: unchecked" not in pull(world)
    assert "web/ready" not in world.files()
