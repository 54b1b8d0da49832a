"""Merges that move no ref and touch no checkout."""

from dataclasses import dataclass

from plan_to_pr.workspace.repository import Repository


@dataclass(frozen=True)
class TrialMerge:
    commit: str
    conflicts: list[str] | None


def try_merge(repo: Repository, ours: str, theirs: str) -> TrialMerge | None:
    """`conflicts` is None for a clean merge. None if git cannot tell, as before version 2.38."""
    merged = repo.git.attempt(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs
    )
    tree, *paths = merged.text.split("\0")
    if merged.code not in (0, 1) or not tree:
        return None
    commit = repo.git.run("commit-tree", "-p", ours, "-p", theirs, "-m", "Trial merge", tree)
    return TrialMerge(commit, sorted(set(filter(None, paths))) if merged.code else None)
