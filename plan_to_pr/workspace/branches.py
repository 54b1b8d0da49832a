"""Move our branches without ever pulling one from under a person."""

from plan_to_pr.core.errors import BranchBusy
from plan_to_pr.workspace.repository import Repository


def require_not_checked_out(repo: Repository, branch: str) -> None:
    if where := repo.checked_out_at(branch):
        raise BranchBusy(
            f"{branch} is checked out in {where}, so it will not be moved.",
            "Switch to another branch there, then run the same command again.",
        )


def move_branch(repo: Repository, branch: str, new: str, old: str | None) -> None:
    """`old` is where the caller last saw it; None creates it."""
    if old is not None:
        require_not_checked_out(repo, branch)
    if not repo.swap_branch(branch, new, old):
        raise BranchBusy(
            f"{branch} was changed by someone else during this run, and is left as they made it.",
            "Run the same command again to go on from their commit.",
        )
