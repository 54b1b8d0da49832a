import json
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from plan_to_pr.harness.commands import calls_in
from tests.harness.hooks import GATES, NO_DROP, PLACE, RUNNER, manifest

SETTINGS = ".claude/settings.json"


def arm(hooks, *commands, **options):
    hooks.world.write({SETTINGS: manifest(*commands, **options)})


FAULTS = {
    "runner my hooks/no-drop.sh is missing": lambda h: (h.root / RUNNER).unlink(),
    "listed but not armed": lambda h: arm(h),
    "it is armed at .claude/settings.json:PreToolUse(Edit)": lambda h: arm(
        h, f'"./{RUNNER}"', matcher="Edit"
    ),
    "armed but not listed": lambda h: arm(h, f'"./{RUNNER}"', "python3 calc.py"),
    "does not run": lambda h: arm(h, f"echo '{RUNNER}' # './{RUNNER}'"),
    "throws its exit code away": lambda h: arm(h, f'"./{RUNNER}" || true'),
    "is not executable": lambda h: (h.root / RUNNER).chmod(0o644),
    "ends in CRLF": lambda h: h.script(RUNNER, NO_DROP.replace("\n", "\r\n")),
    "no-drop/gone does not exist": lambda h: h.no_drop(cases=["no-drop/gone"]),
    "has no `reason`": lambda h: h.case("no-drop/allows", reason=" "),
    "a crash would pass for a block": lambda h: h.case("no-drop/bare", exit=2),
    "a case of no gate": lambda h: h.case("renamed/old"),
    "orphan without a reason": lambda h: h.gate("spare", "x.sh", "", trigger={"kind": "orphan"}),
    "does not mention x.sh": lambda h: h.gate(
        "spare", "x.sh", "", trigger={"kind": "manual", "where": ["README.md"]}
    ),
    "is not valid JSON": lambda h: h.world.write({SETTINGS: '{"hooks": {,}}'}),
    "disableAllHooks": lambda h: h.world.write(
        {".claude/settings.local.json": '{"disableAllHooks": true}'}
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_drift_between_registry_and_reality_fails(hooks, message):
    FAULTS[message](hooks.no_drop())
    assert message in hooks.run("check", expect=1).out


def test_a_pass_still_prints_what_is_weak(hooks):
    hooks.no_drop(partial="misses SQL in files")
    hooks.gate("spare", "spare.sh", "", trigger={"kind": "orphan", "reason": "awaits a probe"})
    # To an agent, exit 1 is an accident and blocks nothing.
    hooks.case("spare/crashes", exit=1, stderr="oops")
    out = hooks.run("check", "--repo", str(hooks.root / ".claude"), cwd=hooks.world.home).out
    assert "Orphans:\n  spare: awaits a probe" in out
    assert "No case shows them biting:\n  spare\n" in out
    assert "no-drop: misses SQL in files" in out


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ('"$CLAUDE_PROJECT_DIR"/h/a.py --flag', "h/a.py"),
        ("uv run --with rich ${CLAUDE_PROJECT_DIR:-.}/h/a.py", "h/a.py"),
        ("A=1 timeout 5 /usr/bin/env python3 -u h/a.py", "h/a.py"),
        ('node "${CLAUDE_PLUGIN_ROOT}/b.js"', "plugin/b.js"),
        ("bash -c 'cd h && ./a.py'", "h/a.py"),
        ('jq . | "$(git rev-parse --show-toplevel)/h/a.py"', "h/a.py"),
        ("python -m h.a", "h/a.py"),
        ("python -m pytest h/a.py", None),
        ("cat h/a.py", None),
        ("~/bin/a.py; $HOME/a.py; /usr/bin/a.py", None),
    ],
)
def test_a_command_line_leads_to_its_script(tmp_path, command, script):
    root = tmp_path / "a b"
    (root / "h").mkdir(parents=True)
    (root / "h/a.py").touch()
    found = [call.script for call in calls_in(command, root, own="plugin")]
    assert found == ([script] if script else [])


def test_adopt_drafts_a_registry_that_passes_in_a_repo_with_no_commit(hooks):
    shutil.rmtree(hooks.root / ".git")
    hooks.world.git("init", "--template=")
    for name in ("a.py", "kit/scripts/b.js", "c.sh", "d.sh", "e.sh", "f.sh"):
        hooks.script(name, f"#!/bin/sh\n# {name}\n")
    hooks.script(".git/hooks/pre-push", "#!/bin/sh\nexec ./d.sh\n")
    hooks.script(".git/hooks/pre-commit.sample", "#!/bin/sh\n./a.py\n")
    (hooks.root / ".git/hooks/commit-msg").symlink_to("../../e.sh")
    local = {"repo": "local", "hooks": [{"id": "c", "entry": "c.sh", "language": "script"}]}
    arm(hooks, "uv run $CLAUDE_PROJECT_DIR/a.py --strict", "npx prettier --check .")
    hooks.world.write(
        {
            "kit/hooks/hooks.json": manifest("node ${CLAUDE_PLUGIN_ROOT}/scripts/b.js", matcher=""),
            ".claude/agents/x.md": "---\nabout: a: b\nhooks:\n  Stop:\n  - command: ./f.sh\n---\n",
            ".pre-commit-config.yaml": yaml.dump({"repos": [local]}),
        }
    )
    assert "--adopt" in hooks.run("check", expect=1).err
    report = hooks.json("check", "--adopt")
    gates = json.loads((hooks.root / GATES / "registry.json").read_text())["gates"]
    assert {gate["runner"]: gate["trigger"]["where"] for gate in gates.values()} == {
        "a.py": [PLACE],
        "kit/scripts/b.js": ["kit/hooks/hooks.json:PreToolUse"],
        "c.sh": [".pre-commit-config.yaml:c"],
        "d.sh": ["git:pre-push"],
        "f.sh": [".claude/agents/x.md:Stop"],
        "e.sh": ["git:commit-msg"],
    }
    assert (gates["a"]["interpreter"], gates["a"]["args"]) == (["uv", "run"], ["--strict"])
    assert report["unchecked"] == [{"where": PLACE, "command": "npx prettier --check ."}]
    (hooks.root / ".git/hooks/pre-push").chmod(0o644)
    assert "git:pre-push does not run d.sh" in hooks.run("check", expect=1).out


@pytest.mark.parametrize(
    "script",
    [
        '# File generated by pre-commit\nHERE="$(cd "$(dirname "$0")" && pwd)"\nexec pre-commit',
        "exec plan-to-pr gates run",
    ],
)
def test_a_git_hook_that_only_starts_an_installed_program_is_unchecked(hooks, script):
    hooks.no_drop()
    hooks.world.write({".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (hooks.root / ".git/hooks/pre-commit").chmod(0o755)
    assert [hook["where"] for hook in hooks.json("check")["unchecked"]] == ["git:pre-commit"]


def test_a_cd_ends_with_its_subshell(tmp_path):
    calls = calls_in("(cd a && ./x.sh); ./y.sh; cd b; ./z.sh", tmp_path)
    assert [call.script for call in calls] == ["a/x.sh", "y.sh", "b/z.sh"]


def test_adopt_keeps_what_is_there_and_needs_no_git(hooks):
    hooks.no_drop(partial="mine")
    shutil.rmtree(hooks.root / ".git")
    arm(hooks, f'"./{RUNNER}"', "python3 calc.py", matcher="Bash|Edit")
    assert hooks.json("check", "--adopt")["adopted"] == ["calc"]
    gates = json.loads((hooks.root / GATES / "registry.json").read_text())["gates"]
    assert gates["no-drop"] == hooks.gates["no-drop"]
    assert hooks.json("check", "--adopt")["adopted"] == []
    assert "2 green" in hooks.run("test", cwd=hooks.root / ".claude").out


@pytest.mark.parametrize(
    ("gates", "message"),
    [
        ('{"a": {"runner": "a", "postur": "block"}}', "did you mean posture?"),
        ('{"a": {"runner": "../a", "trigger": {"kind": "exec"}}}', "inside the repository"),
        ('{"a": {}, "a": {}}', "given twice"),
    ],
)
def test_a_bad_registry_is_refused_and_left_alone(hooks, gates, message):
    hooks.world.write({f"{GATES}/registry.json": f'{{"version": 1, "gates": {gates}}}'})
    before = hooks.snapshot()
    assert message in hooks.run("check", "--adopt", expect=2).err
    assert hooks.snapshot() == before


def test_the_shipped_pre_commit_hook_runs_the_check(hooks):
    hook, *_ = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    arm(hooks.no_drop())
    result = hooks.world.run(*shlex.split(hook["entry"])[1:], expect=1)
    assert "listed but not armed" in result.out
