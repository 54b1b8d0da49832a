"""Give a shallow clone the history that a plan's branches start from."""

from collections.abc import Collection

from plan_to_pr.workspace import origin
from plan_to_pr.workspace.repository import Repository


def deepen(repo: Repository, branch: str, tip: str, starts: Collection[str]) -> None:
    """A merge that lies below the clone's edge would go unseen, and its ticket be built again."""
    for depth in ("--deepen=200", "--unshallow"):
        if not (repo.common_dir / "shallow").exists():
            return
        if all(repo.merge_base(start, tip) for start in starts):
            return
        fetch = (*origin.FETCH, depth, "origin", f"refs/heads/{branch}")
        if (fetched := origin.talk(repo, *fetch, timeout=600)).code:
            raise origin.explained(repo, "fetch from", fetched.stderr)
