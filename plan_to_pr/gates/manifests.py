"""Whether a change to a manifest is one that its lock file has to follow."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from plan_to_pr.core.paths import MANIFESTS, file_name
from plan_to_pr.gates.change import Change

_ABOUT_DEPENDENCIES = re.compile(
    r"(?i).*dependenc.*|(?:dev-)?packages|require(?:-dev|s-python)?|overrides|resolutions"
    r"|workspaces?|patch|replace|sources?|catalogs?|repositories|uv"
)
# These lock files record the package's own name and version, and are refused when those differ.
_OWN_IDENTITY = {(table, key) for table in ("project", "package") for key in ("name", "version")}


def changes_dependencies(change: Change, path: str) -> bool:
    if file_name(path) not in MANIFESTS and not re.fullmatch(
        r"requirements.*\.txt|pom\.xml", file_name(path)
    ):
        return False
    return _dependencies(path, change.before.text(path)) != _dependencies(
        path, change.after.text(path)
    )


def _dependencies(path: str, text: str) -> object:
    try:
        if path.endswith(".json"):
            return dict(_entries(json.loads(text or "{}")))
        if path.endswith((".toml", "Pipfile")):
            return dict(_entries(tomllib.loads(text)))
    except (ValueError, RecursionError):
        return text
    lines = (re.sub(r"(?:^|\s)(?:#|//).*", "", line).strip() for line in text.split("\n"))
    return sorted(filter(None, lines))


def _entries(table: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items() if isinstance(table, dict) else ():
        where = (*above, key)
        if _ABOUT_DEPENDENCIES.fullmatch(key):
            yield where, sorted(value, key=str) if isinstance(value, list) else value
        elif where in _OWN_IDENTITY:
            yield where, value
        elif _may_hold_dependencies(where):
            yield from _entries(value, where)


def _may_hold_dependencies(where: tuple[str, ...]) -> bool:
    """Not `scripts`, nor a linter's or a build tool's table, whose keys can look the same."""
    if where[0] == "tool":
        return where[1:2] in ((), ("poetry",), ("pdm",))
    return where[0] in ("project", "target", "pnpm")
