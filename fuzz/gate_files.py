"""The registry, survivors, case folders and the files that arm hooks."""

import json
import os
from contextlib import suppress
from pathlib import Path

from fuzz.target import Target, saved
from fuzz.user_files import read_alike
from plan_to_pr.core.errors import UsageError
from plan_to_pr.gates.registry import OWN_FOLDER, Gate, Registry, read_registry
from plan_to_pr.harness.armed import covers, find_armed
from plan_to_pr.harness.cases import cases_of, inputs_in, strays
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.survivors import read_declarations

_GATE = {
    "runner": "hooks/a.sh",
    "posture": "block",
    "trigger": {"kind": "exec", "where": [".claude/settings.json:PreToolUse(Bash)"]},
    "cases": ["a/one"],
    "interpreter": "sh",
    "args": ["-x"],
    "timeout_seconds": 5,
}
_FACTS = ("exit", "reason", "stderr", "arg", "stdin.json", "fixture")


def _is_inside(root: Path, path: str | Path) -> bool:
    return Path(os.path.normpath(root / path)).is_relative_to(root)


def _one_gate(root: Path) -> Registry:
    return Registry(root, root / OWN_FOLDER, {"a": Gate.model_validate(_GATE)})


def registry(data: bytes, root: Path) -> None:
    """Every path stays inside the repository, and every word can be given to a program."""
    found = read_alike(root / OWN_FOLDER / "registry.json", data, lambda _: read_registry(root))
    for name, gate in found.gates.items() if found else ():
        assert all(_is_inside(root, path) for path in gate.files)
        assert all(_is_inside(root, case.folder) for case in cases_of(found, name))
        assert b"\0" not in os.fsencode(" ".join([*gate.files, *gate.interpreter, *gate.args]))
    if found:
        strays(found)
        find_armed(Site(found, None))


def survivors(data: bytes, root: Path) -> None:
    path = root / OWN_FOLDER / "survivors.json"
    for entry in read_alike(path, data, lambda _: read_declarations(_one_gate(root))) or ():
        assert _is_inside(root, entry.runner) and entry.reason.strip()


def case_folder(data: bytes, root: Path) -> None:
    """A case without problems says why, cannot take a crash for a block, and stays inside."""
    for name, fact in zip(_FACTS, data.split(b"====\n") + [b""] * len(_FACTS), strict=False):
        saved(root / OWN_FOLDER / "cases/a/one" / name, fact)
    saved(root / OWN_FOLDER / "fixtures/repo", b"")
    with suppress(UsageError):
        (case,) = cases_of(_one_gate(root), "a")
        if not case.problems:
            assert case.reason and 0 <= case.exit < 256 and (case.stderr or not case.exit)
            assert all(_is_inside(root, fixture) for fixture in case.fixtures)
            assert b"\0" not in "".join(inputs_in(case, root)[0]).encode()


def _armed(root: Path, name: str, data: bytes) -> None:
    saved(root / "hooks/a.sh", b"#!/bin/sh\n")
    saved(root / name, data)
    for arming in find_armed(Site(_one_gate(root), None)).scripts:
        assert _is_inside(root, arming.call.script)
        assert covers(arming.where, arming.where)


def hook_manifest(data: bytes, root: Path) -> None:
    _armed(root, ".cursor/hooks.json", data)


def hook_front_matter(data: bytes, root: Path) -> None:
    _armed(root, ".claude/agents/a.md", data)


def pre_commit_config(data: bytes, root: Path) -> None:
    _armed(root, ".pre-commit-config.yaml", data)


_SURVIVOR = {"runner": "a.sh", "operator": "b", "snippet": "c", "line": 1, "class": "d"}
_COMMAND = 'cd "$PROJECT_DIR" && sh -c "env hooks/a.sh -x" || true'
_HOOKS = {"Stop": [{"matcher": "Bash|Edit", "hooks": [{"type": "command", "command": _COMMAND}]}]}
_PAGE = (
    "---\nhooks:\n  Stop:\n    - matcher: Bash\n      hooks:\n      - command: hooks/a.sh\n---\n"
)
_PRE_COMMIT = """repos:
- repo: local
  hooks:
  - &a {id: a, entry: python -m hooks.a, language: script, stages: [commit]}
  - *a
"""
_KEYS = [f'"{key}"' for key in (*Gate.model_fields, "version", "within")]
_PATHS = ("../", "/", "./", "a" * 300, ".json:", "2026-13-45", "2026/01/02")
_SHELL = ("hooks/a.sh", "cd ", "sh -c ", "python -m ", "$(", "'", ";", "/*", "//", "hooks", *_PATHS)
_YAML = (
    *_SHELL,
    "&a ",
    "*a",
    "<<: ",
    "!!int ",
    "!!timestamp ",
    "!!bool ",
    "!!set ",
    "? ",
    "0x",
    "=",
)

TARGETS = [
    Target(registry, (json.dumps({"version": 1, "gates": {"a": _GATE}}),), (*_KEYS, *_PATHS)),
    Target(
        survivors,
        (
            json.dumps(
                {"version": 1, "survivors": [{**_SURVIVOR, "reason": "e", "date": "2026-01-02"}]}
            ),
        ),
        (*_KEYS, *_PATHS),
    ),
    Target(
        case_folder,
        ("====\n".join(["2\n", "why\n", "no\n", "${CASE_DIR}/a\n", "{}\n", "repo\n"]),),
        ("====\n", "256", *_PATHS),
    ),
    Target(hook_manifest, ("// a\n" + json.dumps({"hooks": _HOOKS}),), _SHELL),
    Target(hook_front_matter, (_PAGE,), _YAML),
    Target(pre_commit_config, (_PRE_COMMIT,), _YAML),
]
