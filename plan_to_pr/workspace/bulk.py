"""Questions to git about many files or commits at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from plan_to_pr.workspace.objects import MOST_AT_ONCE, Entry
from plan_to_pr.workspace.repository import Repository

_BATCH_BYTES = 8_000_000
_MARKED = [
    f":(attr:linguist-{mark}{value})"
    for mark in ("generated", "vendored")
    for value in ("", "=true")
]


@dataclass(frozen=True)
class Change:
    subject: str
    paths: list[str]


def read_blobs(repo: Repository, entries: Iterable[Entry]) -> Iterator[bytes]:
    """In order, holding a few megabytes at a time. A blob that git lacks is an error."""
    batch: list[str] = []
    size = 0
    for entry in entries:
        batch.append(entry.blob)
        size += entry.size
        if size >= _BATCH_BYTES or len(batch) == MOST_AT_ONCE:
            yield from repo.blobs(batch)
            batch, size = [], 0
    if batch:
        yield from repo.blobs(batch)


def recent_changes(repo: Repository, commit: str, most: int) -> list[Change]:
    """Newest first. A first commit, or the edge of a shallow clone, has no paths."""
    found = repo.git.attempt(
        *("-c", "log.showRoot=false", "log", "-z", "--no-merges", "--no-renames", "--name-only"),
        *(f"--max-count={most}", "--format=%x00%x00>%s", "--end-of-options", commit, "--"),
    )
    changes = []
    for record in found.text.split("\0\0"):
        if record := record.strip("\0"):
            head, _, paths = record.partition("\0\n")
            changes.append(Change(head[1:], paths.split("\0") if paths else []))
    return changes


def not_handwritten(repo: Repository, tree: str) -> set[str]:
    """Tracked files that git's own rules ignore, or mark as generated or vendored."""
    questions = {
        ".gitignore": ["--cached", "--ignored", "--exclude-standard"],
        ".gitattributes": ["--", *_MARKED],
    }
    found: set[str] = set()
    for rules, options in questions.items():
        if any(path.endswith(rules) for path in repo.tree(tree)):
            found.update((repo.git.optional("ls-files", "-z", *options) or "").split("\0"))
    return found
