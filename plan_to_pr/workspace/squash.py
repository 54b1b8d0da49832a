"""Recognise a squash of commits that this clone has never had, from their tree's id alone."""

import tempfile
from pathlib import Path

from plan_to_pr.workspace.git import nul_separated
from plan_to_pr.workspace.repository import Repository

_WHOLE_INDEX = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")


def is_squash_of(repo: Repository, commit: str, start: str, tree: str) -> bool:
    """Whether `start`, with the files that `commit` changed as it left them, is that tree."""
    raw = repo.git.fields("diff-tree", "-r", "-z", "--no-commit-id", "--end-of-options", commit)
    entries = []
    for change, path in zip(raw[::2], raw[1::2], strict=True):
        # A deleted file has mode 0, which takes it out of the index.
        _, mode, _, blob, _ = change.split()
        entries.append(f"{mode} {blob}\t{path}")
    with tempfile.TemporaryDirectory() as scratch:
        private = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        repo.git.run(*_WHOLE_INDEX, "read-tree", "--end-of-options", start, environment=private)
        repo.git.run(
            *(*_WHOLE_INDEX, "update-index", "-z", "--index-info"),
            stdin=nul_separated(entries),
            environment=private,
        )
        return repo.git.run("write-tree", "--missing-ok", environment=private) == tree
