"""The files that a model may see: one tree, with finished sibling branches for reference."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.core.paths import LOCK_FILES, file_name, path_problem
from plan_to_pr.core.secrets import is_key_file
from plan_to_pr.workspace.repository import Entry, Repository
from plan_to_pr.workspace.textfile import TextFile, is_binary


@dataclass(frozen=True)
class Sibling:
    ticket_id: str
    commit: str


@dataclass(frozen=True)
class Source:
    path: str
    text: str = ""
    # Why there is no text.
    withheld: str | None = None
    sibling: str | None = None


@dataclass(frozen=True)
class Snapshot:
    repo: Repository
    tree: str
    siblings: Mapping[str, Sibling] = field(default_factory=dict)

    def paths(self) -> list[str]:
        entries = self.repo.tree(self.tree)
        return [p for p in entries if not is_key_file(p) and not path_problem(p)]

    def read(self, path: str) -> Source:
        tree, sibling = self.tree, None
        if path not in self.repo.tree(tree) and path in self.siblings:
            tree, sibling = self.siblings[path].commit, self.siblings[path].ticket_id
        if reason := _withheld(path, self.repo.tree(tree).get(path)):
            return Source(path, withheld=reason)
        raw = self.repo.read(tree, path)
        if is_binary(raw):
            return Source(path, withheld="is binary")
        return Source(path, TextFile.decode(raw).text, sibling=sibling)


def _withheld(path: str, entry: Entry | None) -> str | None:
    if entry is None or path_problem(path):
        return "does not exist"
    if is_key_file(path):
        return "holds credentials"
    if file_name(path) in LOCK_FILES:
        return "is a lock file"
    if not entry.is_file:
        return "is a symlink or a submodule"
    return "is over the 1 MB file limit" if entry.size > MAX_FILE_BYTES else None
