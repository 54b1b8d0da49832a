"""A repository's commits, trees and blobs. They never change, so answers are kept."""

import hashlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import IO, NamedTuple

from plan_to_pr.workspace.git import Git, GitFailed, GitKilled, nul_separated
from plan_to_pr.workspace.resident import Resident, read_line

# Git stops reading while its answers wait, so a question must fit the smallest pipe.
MOST_AT_ONCE = 60


class Entry(NamedTuple):
    mode: str
    blob: str
    size: int

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Stored(NamedTuple):
    id: str
    kind: str
    content: bytes


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    trailers: Mapping[str, str]


class Objects:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._reader = Resident(git, "cat-file", "--batch")
        self._blob_writer = Resident(git, "hash-object", "-w", "--no-filters", "--stdin-paths")
        self._tree_writer = Resident(git, "mktree", "-z", "--batch")
        self._trees: dict[str, dict[str, Entry]] = {}
        self._tree_ids: dict[str, str] = {}
        # Trees of one repository are nearly alike, so they share their entries.
        self._listed: dict[str, tuple[str, Entry]] = {}
        self._blob_ids: dict[bytes, str] = {}
        self._changed: dict[tuple[str, str], list[str]] = {}

    # Content

    def look_up(self, name: str) -> Stored | None:
        """By any name that git knows, as it stands now."""
        if not {"\n", "\r", "\0"}.isdisjoint(name):
            return None
        return self._reader.ask(os.fsencode(name) + b"\n", _read_stored)

    def resolve(self, ref: str) -> str | None:
        try:
            found = self.look_up(f"{ref}^{{commit}}")
        except GitFailed as error:
            # A full ref is there or is not, so this is damage, and must not read as "deleted".
            if isinstance(error, GitKilled) or ref.startswith("refs/"):
                raise
            # As for @{upstream} without one, or a commit that a partial clone cannot fetch.
            return None
        return found.id if found else None

    def tree_id(self, commit: str) -> str:
        """Of a commit or tree, named by its full id."""
        if commit not in self._tree_ids:
            self._tree_ids[commit] = self._require(f"{commit}^{{tree}}").id
        return self._tree_ids[commit]

    def tree(self, commit: str) -> dict[str, Entry]:
        """Every path of a commit or tree, named by its full id."""
        if (tree := self.tree_id(commit)) not in self._trees:
            lines = self.git.fields("ls-tree", "-r", "-l", "-z", tree)
            self._trees[tree] = dict(map(self._entry, lines))
        return self._trees[tree]

    def blob(self, name: str) -> bytes:
        return self._require(name).content

    def blobs(self, ids: Sequence[str]) -> list[bytes]:
        """In one exchange, so for no more than `MOST_AT_ONCE`."""
        question = "".join(f"{blob}\n" for blob in ids).encode()
        found = self._reader.ask(question, lambda stream: [_read_stored(stream) for _ in ids])
        return [(one or self._require(blob)).content for blob, one in zip(ids, found, strict=True)]

    def read(self, commit: str, path: str) -> bytes:
        return self.blob(self.tree(commit)[path].blob)

    def changed_paths(self, old: str, new: str) -> list[str]:
        """Sorted. Both are full ids."""
        if (old, new) not in self._changed:
            before, after = (self._trees.get(self.tree_id(side)) for side in (old, new))
            if before is None or after is None:
                options = ("-r", "-z", "--name-only", "--end-of-options")
                paths = set(self.git.fields("diff-tree", *options, old, new))
            else:
                paths = {path for path, _ in before.items() ^ after.items()}
            self._changed[old, new] = sorted(paths)
        return list(self._changed[old, new])

    def diff(self, old: str, new: str) -> str:
        options = ("-r", "-p", "-M", "--no-ext-diff", "--no-textconv", "--end-of-options")
        return self.git.raw("diff-tree", *options, old, new).decode(errors="replace")

    # History

    def parent(self, commit: str) -> str | None:
        # Asked afresh, since a running git would not see that a shallow clone has been deepened.
        return self.git.optional(
            "rev-parse", "--quiet", "--verify", "--end-of-options", f"{commit}^"
        )

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        arguments = ("merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant)
        return self.git.attempt(*arguments).code == 0

    def merge_base(self, one: str, other: str) -> str | None:
        return self.git.optional("merge-base", "--end-of-options", one, other)

    def commits_changing(self, path: str, tip: str, since: str) -> list[str]:
        """Oldest first."""
        span, literal = f"{since}..{tip}", f":(literal){path}"
        return self.git.run(
            "rev-list", "--reverse", "--end-of-options", span, "--", literal
        ).split()

    def commits(self, tip: str, since: str | None = None) -> list[Commit]:
        """Oldest first."""
        layout = "--format=%H %T%n%(trailers:only,unfold)"
        span = f"{since}..{tip}" if since else tip
        found = []
        for entry in self.git.fields(
            "log", "-z", "--reverse", layout, "--end-of-options", span, "--"
        ):
            head, *lines = entry.split("\n")
            sha, tree = head.split(" ")
            trailers = {k: v.strip() for k, _, v in (line.partition(":") for line in lines) if k}
            found.append(Commit(sha, tree, trailers))
        return found

    def messages(self, tip: str, since: str, containing: str) -> str:
        span = f"{since}..{tip}"
        return self.git.run(
            "log", "--format=%B", "-F", f"--grep={containing}", "--end-of-options", span, "--"
        )

    # New objects

    def store_tree(self, files: Mapping[str, bytes]) -> str:
        """Past any filter that the repository configures."""
        try:
            return self._store_tree(files)
        except GitKilled:
            raise
        except GitFailed:
            # After a `git gc`, a running mktree misses the new pack, and a blob may be pruned.
            self._blob_ids = {}
            return self._store_tree(files)

    def store_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        options += self.signing_options
        commit = self.git.run("commit-tree", *options, tree, stdin=message.encode())
        self._tree_ids[commit] = tree
        return commit

    @cached_property
    def signing_options(self) -> list[str]:
        """Plumbing ignores commit.gpgSign, and a remote may refuse unsigned commits."""
        signs = self.git.optional("config", "--type=bool", "commit.gpgSign") == "true"
        return ["-S"] if signs else []

    def _store_tree(self, files: Mapping[str, bytes]) -> str:
        lines, folders = [], defaultdict[str, dict[str, bytes]](dict)
        for path, content in files.items():
            name, slash, rest = path.partition("/")
            if slash:
                folders[name][rest] = content
            else:
                lines.append(f"100644 blob {self._store_blob(content)}\t{name}")
        lines += [f"040000 tree {self._store_tree(held)}\t{name}" for name, held in folders.items()]
        return self._tree_writer.ask(nul_separated([*lines, ""]), read_line)

    def _store_blob(self, content: bytes) -> str:
        key = hashlib.sha256(content).digest()
        if not (blob := self._blob_ids.get(key)):
            with tempfile.NamedTemporaryFile() as copy:
                copy.write(content)
                copy.flush()
                question = os.fsencode(copy.name) + b"\n"
                blob = self._blob_ids[key] = self._blob_writer.ask(question, read_line)
        return blob

    def _require(self, name: str) -> Stored:
        if found := self.look_up(name):
            return found
        raise GitFailed(
            f"git has no object {name} here.",
            "Run `git fetch`, or `git fsck` if it should be here, then the same command again.",
        )

    def _entry(self, line: str) -> tuple[str, Entry]:
        if line not in self._listed:
            details, _, path = line.partition("\t")
            mode, _, blob, size = details.split()
            self._listed[line] = path, Entry(mode, blob, int(size) if size.isdigit() else 0)
        return self._listed[line]


def _read_stored(stream: IO[bytes]) -> Stored | None:
    header = read_line(stream)
    if header.endswith((" missing", " ambiguous", " submodule")):
        return None
    name, kind, size = header.split(" ")
    content = stream.read(int(size))
    if stream.read(1) != b"\n":
        raise EOFError
    return Stored(name, kind, content)
