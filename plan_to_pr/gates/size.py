"""How much a reviewer has to read."""

import re

from plan_to_pr.core.paths import LOCK_FILES, file_name
from plan_to_pr.core.records import Size
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.kinds import is_test
from plan_to_pr.workspace.repository import Repository

_GENERATED_PATH = re.compile(
    r"(?:^|/)(?:dist|vendor|generated|__generated__|__snapshots__)/"
    r"|\.(?:snap|map|min\.js|min\.css|pb\.go|generated\.\w+)$|_pb2(?:_grpc)?\.pyi?$"
)
_GENERATED_HEADER = re.compile(r"@generated|(?i:generated\b.{0,80}do not edit)")
_DOC = re.compile(
    r"(?i)\.(?:md|mdx|markdown|rst|adoc)$|(?:^|/)docs?/|(?:^|/)(?:README|CHANGE)[A-Z]*(?:\.txt)?$"
)


def kind_of(change: Change, path: str) -> str:
    """A field of `Size`."""
    if file_name(path) in LOCK_FILES or _GENERATED_PATH.search(path):
        return "generated"
    if is_test(path):
        return "test"
    if _DOC.search(path):
        return "doc"
    return "generated" if _GENERATED_HEADER.search(change.after.text(path)[:500]) else "source"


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
