"""One side of a change: the files of a git tree, of a checkout, or of either with edits on top."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.core.text import decode_saved
from plan_to_pr.workspace.repository import Repository

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# Larger than what a model is sent, since a secret can sit in a large file too.
LARGEST_FILE_READ = 16 * MAX_FILE_BYTES


class Files(Protocol):
    @property
    def paths(self) -> Collection[str]: ...

    def text(self, path: str) -> str:
        """Empty for a file that is absent, binary or too large."""

    def size(self, path: str) -> int: ...

    def containing(self, words: Collection[str]) -> list[str]:
        """The text files that hold any of these whole words."""


def text_of(raw: bytes) -> str:
    return "" if b"\0" in raw and not raw.startswith(_UTF16_MARKS) else decode_saved(raw)


def _grep(repo: Repository, words: Collection[str], where: str) -> list[str]:
    patterns = "\n".join(words).encode()
    if not patterns:
        return []
    found = repo.git.attempt("grep", "-lIzwF", "-f", "-", where, "--", stdin=patterns)
    return [path.removeprefix(f"{where}:") for path in found.text.split("\0") if path]


@dataclass
class TreeFiles:
    repo: Repository
    tree: str
    _texts: dict[str, str] = field(default_factory=dict)

    @property
    def paths(self) -> Collection[str]:
        return self.repo.tree(self.tree).keys()

    def text(self, path: str) -> str:
        entry = self.repo.tree(self.tree).get(path)
        if entry is None or not entry.is_file or entry.size > LARGEST_FILE_READ:
            return ""
        if path not in self._texts:
            self._texts[path] = text_of(self.repo.blob(entry.blob))
        return self._texts[path]

    def size(self, path: str) -> int:
        entry = self.repo.tree(self.tree).get(path)
        return entry.size if entry else 0

    def containing(self, words: Collection[str]) -> list[str]:
        return _grep(self.repo, words, self.tree)


@dataclass
class CheckoutFiles:
    """What is on disk, untracked files included and ignored ones left out."""

    repo: Repository

    @cached_property
    def paths(self) -> Collection[str]:
        listed = self.repo.git.fields("ls-files", "-z", "-co", "--exclude-standard")
        return {path for path in listed if os.path.lexists(self.repo.root / path)}

    def text(self, path: str) -> str:
        size = self.size(path)
        return (
            text_of((self.repo.root / path).read_bytes()) if 0 < size <= LARGEST_FILE_READ else ""
        )

    def size(self, path: str) -> int:
        file = self.repo.root / path
        is_plain = path in self.paths and file.is_file() and not file.is_symlink()
        return file.stat().st_size if is_plain else 0

    def containing(self, words: Collection[str]) -> list[str]:
        return _grep(self.repo, words, "--untracked")


@dataclass
class EditedFiles:
    # None deletes the file.
    edits: Mapping[str, str | None]
    under: Files | None = None

    @cached_property
    def paths(self) -> Collection[str]:
        every = {*self.edits, *(self.under.paths if self.under else ())}
        return {path for path in every if self.edits.get(path, "") is not None}

    def text(self, path: str) -> str:
        if self.under and path not in self.edits:
            return self.under.text(path)
        return self.edits.get(path) or ""

    def size(self, path: str) -> int:
        if self.under and path not in self.edits:
            return self.under.size(path)
        return len(self.text(path))

    def containing(self, words: Collection[str]) -> list[str]:
        found = self.under.containing(words) if self.under else []
        own = (p for p in self.edits if not set(re.findall(r"\w+", self.text(p))).isdisjoint(words))
        return [*(path for path in found if path not in self.edits), *own]
