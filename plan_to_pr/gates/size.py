"""How much a reviewer has to read."""

import re

from plan_to_pr.core.evidence import Size
from plan_to_pr.core.file_kinds import is_doc, is_generated, is_test, looks_generated
from plan_to_pr.gates.change import Change
from plan_to_pr.workspace.repository import Repository


def kind_of(change: Change, path: str) -> str:
    """A field of `Size`."""
    if is_generated(path):
        return "generated"
    if is_test(path):
        return "test"
    if is_doc(path):
        return "doc"
    return (
        "generated"
        if looks_generated(change.after.text(path)[:1000].encode(errors="replace"))
        else "source"
    )


def size_of(repo: Repository, change: Change, limit: int) -> Size:
    """Lines added and removed. A renamed file counts only for what changed in it."""
    listing = repo.git.run("diff-tree", "-r", "-z", "-M", "--numstat", change.base, change.head)
    totals = dict.fromkeys(("source", "test", "doc", "generated"), 0)
    for added, removed, path in re.findall(
        r"([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0", listing
    ):
        if added != "-":
            totals[kind_of(change, path)] += int(added) + int(removed)
    return Size(**totals, limit=limit)
