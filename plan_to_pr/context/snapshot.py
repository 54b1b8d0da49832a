"""The files that a model may see: one tree, with finished sibling branches for reference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from plan_to_pr.context.ignore import IGNORE_FILE, ignore_rule
from plan_to_pr.context.index import Index
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.core.paths import LOCK_FILES, file_name, path_problem
from plan_to_pr.core.secrets import is_key_file
from plan_to_pr.workspace.bulk import read_blobs
from plan_to_pr.workspace.objects import Entry
from plan_to_pr.workspace.repository import Repository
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
    # The commit whose history the index learns from.
    history_of: str | None = None

    def paths(self) -> list[str]:
        return self._paths

    @cached_property
    def _paths(self) -> list[str]:
        allowed = (path for path in self.repo.tree(self.tree) if not self._ignores(path))
        return [path for path in allowed if not is_key_file(path) and not path_problem(path)]

    @cached_property
    def _ignores(self) -> Callable[[str], bool]:
        return ignore_rule(self.repo, self.tree)

    @cached_property
    def index(self) -> Index:
        return Index.build(self.repo, self.tree, self.paths(), self.history_of)

    def read_all(self, paths: Sequence[str]) -> dict[str, Source]:
        found, readable = {}, {}
        for path in paths:
            tree, sibling = self.tree, None
            if path not in self.repo.tree(tree) and path in self.siblings:
                tree, sibling = self.siblings[path].commit, self.siblings[path].ticket_id
            reason = _withheld(path, self.repo.tree(tree).get(path))
            if not reason and self._ignores(path):
                reason = f"is listed in {IGNORE_FILE}"
            found[path] = Source(path, withheld=reason, sibling=sibling)
            if not reason:
                readable[path] = self.repo.tree(tree)[path]
        for path, raw in zip(readable, read_blobs(self.repo, readable.values()), strict=True):
            if is_binary(raw):
                found[path] = Source(path, withheld="is binary")
            else:
                found[path] = replace(found[path], text=TextFile.decode(raw).text)
        return found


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
