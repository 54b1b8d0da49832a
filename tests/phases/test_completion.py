"""Tab completion: the answers themselves, then each real shell on a terminal."""

import json
import re

import pytest

from tests.phases.terminal import converse
from tests.support.replies import task, ticket
from tests.support.tools import require_tool

TRAP = "\\$(touch trapped) `touch trapped` \x1b[2J\"'"


@pytest.fixture
def planned(world):
    first = ticket("T1", task("T1.1", create=["a.py"]), title=f"Hostile {TRAP}")
    return world.planned(first, request="Zebra")


def offered(world, line, **options):
    result = world.run("__complete", *line.split(" "), **options)
    assert result.err == ""
    assert "\x1b" not in result.out
    return [answer.partition("\t")[0] for answer in result.out.splitlines()]


def snapshot(world):
    files = [*world.repo.rglob("*"), *world.home.rglob("*")]
    return {path: path.stat().st_mtime_ns for path in files}


def test_commands_flags_and_values_are_offered_and_nothing_is_written(planned):
    world, older = planned, planned.plan_id
    world.planned(ticket("T7", task("T7.1", create=["b.py"])), request="Ant")
    world.git("branch", "$(touch${IFS}trapped)")
    world.git("update-ref", "refs/remotes/origin/release/2", "main")
    gate = {"runner": "hook.sh", "trigger": {"kind": "manual"}}
    registry = json.dumps({"version": 1, "gates": {"lower": gate}})
    world.write({".plan-to-pr/gates/registry.json": registry})
    world.write({".plan-to-pr/gates/cases/lower/bites/exit": "2"})
    before = snapshot(world)
    expected = {
        "re": ["revise", "reject", "restore"],
        "--json gates t": ["test"],
        "execute --dry-run --h": ["--hint", "--help"],
        "show --plan ": [world.plan_id, older],
        "execute --ticket ": ["T7"],
        f"--plan {older} execute --ticket = ": ["T1"],
        f"execute --plan={older} --accept=T": ["T1.1"],
        "plan --base ": ["main", "release/2"],
        "gates run --base origin": ["origin/release/2"],
        "gates run lint los": ["lost-code"],
        "gates mutate lo": ["lower"],
        "gates test lower/": ["lower/bites"],
        "gates probe lower lo": [],
        "restore ap": ["approval.json"],
        "init --schedule git": ["github", "gitlab"],
        "plan --file ": [":files"],
        "status --repo ": [":folders"],
        "plan ": [],
    }

    assert {line: offered(world, line) for line in expected} == expected
    assert offered(world, "show --repo '../repo' --plan z", cwd=world.home) == [older]
    assert snapshot(world) == before


def test_nothing_is_said_outside_a_repository_or_of_a_damaged_plan(planned):
    (planned.plan_folder / "plan.json").write_text("{")

    assert offered(planned, "execute --ticket ") == []
    assert offered(planned, "show --plan ", cwd=planned.home) == []
    assert offered(planned, "nonsense --repo '\" --what ") != []


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_once_installed_the_first_tab_works_in_a_real_shell(planned, shell):
    program = require_tool(shell, install=f"apt-get install {shell}")
    planned.write({"request file.txt": "x"})
    # With this folder missing, fish would start to read every manual page.
    (planned.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    planned.run("--install-completion", env={"SHELL": program})
    expected = {
        "show --plan=ze": f"show --plan={planned.plan_id}",
        "execute --ticket ": "execute --ticket T1",
        "plan --file req": "plan --file request file.txt",
    }
    # Ctrl-A goes to the start of the completed line, so that it is echoed and not run.
    keys = [f"plan-to-pr {line}\t\x01echo RA''N \r" for line in expected] + ["exit\r"]
    cues = ["READY", *(["RAN plan"] * len(expected))]

    _, text = converse(
        planned, [program, "-i"], first="echo REA''DY\r", answers=zip(cues, keys, strict=True)
    )

    assert re.findall(r"RAN plan-to-pr (.*)", text) == list(expected.values())
    assert not (planned.repo / "trapped").exists()


def test_installing_adds_one_line_once_and_an_unknown_shell_is_refused(world):
    start_up = world.home / ".bashrc"
    start_up.write_bytes(b"# caf\xe9")

    for _ in range(2):
        world.run("--install-completion", "bash")

    mine, added = start_up.read_bytes().splitlines()
    assert mine == b"# caf\xe9"
    script = world.home / ".config/plan-to-pr/complete.bash"
    assert str(script) in added.decode()
    assert world.run("--show-completion", "bash").out == script.read_text()
    assert "not for tcsh" in world.run("--show-completion", env={"SHELL": "tcsh"}, expect=2).err
