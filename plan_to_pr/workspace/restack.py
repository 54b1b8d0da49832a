"""Carry a branch's own commits to a new base. It makes objects only: no ref or file changes."""

from collections.abc import Iterable
from dataclasses import dataclass

from plan_to_pr.core.errors import UsageError
from plan_to_pr.workspace.objects import Commit
from plan_to_pr.workspace.repository import Repository
from plan_to_pr.workspace.trial_merge import try_merge

_AUTHOR = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")


class ConflictError(Exception):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(", ".join(paths))
        self.paths = paths


@dataclass(frozen=True)
class Restacked:
    head: str
    # Each rewritten commit's successor. Empty when the new base was merged in instead.
    rewritten: dict[str, str]


def restack(
    repo: Repository, head: str, base: str, onto: str, message: str, our_trailer: str
) -> Restacked:
    """What `head` has changed since `base`, on top of `onto`. Raises `ConflictError`.

    It rebases where that loses nothing. Otherwise it adds a merge commit with `message`.
    """
    commits = repo.commits(head, since=base)
    if _can_be_rewritten(repo, commits, base, our_trailer):
        try:
            return _rebase(repo, commits, base, onto)
        except ConflictError:
            # A later commit may undo the line that an earlier one conflicts on.
            pass
    tree = _merged_tree(repo, head, onto, [onto, base])
    return Restacked(repo.store_commit(tree, [head, onto], message), {})


def fork_point(repo: Repository, head: str, others: Iterable[str]) -> str | None:
    """The newest commit under `head` that one of `others` holds. Some may be unknown here."""
    lines = "".join(f"^{commit}\n" for commit in others).encode()
    arguments = ("rev-list", "--ignore-missing", "--first-parent", head, "--stdin")
    own = repo.git.run(*arguments, stdin=lines).split()
    return repo.parent(own[-1]) if own else head


def _can_be_rewritten(repo: Repository, commits: list[Commit], base: str, our_trailer: str) -> bool:
    """A rebase would drop what a merge commit resolved, and someone else's signature."""
    parent = base
    for commit in commits:
        headers = repo.git.run("cat-file", "commit", commit.sha).partition("\n\n")[0].split("\n")
        if [line for line in headers if line.startswith("parent ")] != [f"parent {parent}"]:
            return False
        if our_trailer not in commit.trailers and any(h.startswith("gpgsig") for h in headers):
            return False
        parent = commit.sha
    return True


def _rebase(repo: Repository, commits: list[Commit], base: str, onto: str) -> Restacked:
    """A commit that becomes empty is kept: its trailer is what marks a task as finished."""
    rewritten = {}
    parent, tip = base, onto
    for commit in commits:
        tree = _merged_tree(repo, commit.sha, tip, [parent])
        layout = "--format=format:%an%x00%ae%x00@%ad%x00%B"
        shown = repo.git.raw("log", "-1", "--date=raw", layout, commit.sha, "--")
        *author, message = shown.split(b"\0", 3)
        tip = repo.git.run(
            *("commit-tree", "-p", tip, *repo.signing_options, tree),
            stdin=message,
            environment={
                k: v.decode(errors="replace") for k, v in zip(_AUTHOR, author, strict=True)
            },
        )
        rewritten[commit.sha], parent = tip, commit.sha
    return Restacked(tip, rewritten)


def _merged_tree(repo: Repository, ours: str, theirs: str, holds: list[str]) -> str:
    """Merges as if `theirs` descended from `holds`, which after a squash it does not."""
    # Before git 2.40 a merge base can be chosen only through such a stand-in.
    parents = [word for commit in holds for word in ("-p", commit)]
    stand_in = repo.git.run("commit-tree", *parents, "-m", "Stand-in", repo.tree_id(theirs))
    merged = try_merge(repo, ours, stand_in)
    if merged is None:
        raise UsageError(
            "git could not work out the merge that a restack needs.",
            "Install git 2.38 or newer; in a shallow clone, run `git fetch --unshallow`.",
        )
    if merged.conflicts is not None:
        raise ConflictError(merged.conflicts)
    return repo.tree_id(merged.commit)
