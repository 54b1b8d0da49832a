"""migration-heads: Alembic and Django migrations end in one head, also once branches merge."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from plan_to_pr.gates.change import Change
from plan_to_pr.gates.files import EditedFiles, Files
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_change
from plan_to_pr.gates.trees import python_tree

_MIGRATION = re.compile(r"((?:.*/)?versions/).*\.py|((?:.*/)?migrations/)[^/]*\.py")
_PAIR = re.compile(r"\('(\w+)', '([^']+)'\)")


def judge(change: Change) -> Iterator[Finding]:
    others = {
        path: sibling.after.text(path)
        for sibling in change.siblings.values()
        for path in sibling.written
        if _folder_of(path) and path not in change.paths
    }
    merged = EditedFiles(others, change.after)
    for folder in sorted(set(filter(None, map(_folder_of, change.paths)))):
        try:
            # A repository may keep several heads on purpose.
            allowed = max(len(_heads(change.before, folder)), 1)
            alone, together = _heads(change.after, folder), _heads(merged, folder)
        except (SyntaxError, ValueError):
            yield Finding(f"a migration in {folder} cannot be read", folder, "uncertain")
            continue
        heads = max(alone, together, key=len)
        if len(heads) > allowed:
            when = "" if heads is alone else f" once merged with {', '.join(change.siblings)}"
            yield Finding(f"{folder} has {len(heads)} heads{when}: {', '.join(heads)}", folder)


def _folder_of(path: str) -> str:
    found = _MIGRATION.fullmatch(path)
    return found[1] or found[2] if found else ""


def _heads(files: Files, folder: str) -> list[str]:
    """The names of the files that no other builds on."""
    paths = sorted(path for path in files.paths if _folder_of(path) == folder)
    facts = {PurePosixPath(path).stem: _assigned(files.text(path)) for path in paths}
    return _alembic_heads(facts) or _django_heads(facts, PurePosixPath(folder).parent.name)


def _assigned(text: str) -> dict[str, Any]:
    """The source of each value that the module or its Migration class assigns."""
    found, body = {}, python_tree(text).body
    inner = [s for node in body if isinstance(node, ast.ClassDef) for s in node.body]
    for node in (*body, *inner):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            found[re.split("[ :]", ast.unparse(node))[0]] = ast.unparse(node.value)
    return found


def _alembic_heads(facts: Mapping[str, Mapping[str, str]]) -> list[str]:
    revisions = {name: own for name, own in facts.items() if "down_revision" in own}
    parents: set[object] = set()
    for own in revisions.values():
        down = ast.literal_eval(own["down_revision"])
        parents.update(down if isinstance(down, tuple | list) else [down])
    ids = {name: ast.literal_eval(own.get("revision", "")) for name, own in revisions.items()}
    return [name for name in ids if ids[name] not in parents]


def _django_heads(facts: Mapping[str, Mapping[str, str]], app: str) -> list[str]:
    names = [name for name, own in facts.items() if "operations" in own or "dependencies" in own]
    needs = [pair for name in names for pair in _PAIR.findall(facts[name].get("dependencies", ""))]
    # An app's label need not be its folder's name.
    labels = Counter(label for label, name in needs if name in names)
    own_label = app if app in labels else max(labels, key=labels.__getitem__, default=app)
    squashed_into = {
        old: name for name in names for _, old in _PAIR.findall(facts[name].get("replaces", ""))
    }
    parents = {
        squashed_into.get(parent, parent)
        for name in set(names) - set(squashed_into)
        for label, parent in _PAIR.findall(facts[name].get("dependencies", ""))
        if label == own_label
    }
    return sorted(set(names) - parents - set(squashed_into))


if __name__ == "__main__":
    run_on_change(judge)
