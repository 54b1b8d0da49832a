"""Talking to `origin`: always by explicit refspec, and never with force."""

import re

from plan_to_pr.core.errors import PlanToPrError, TryLater, UsageError
from plan_to_pr.workspace.repository import Repository

_TIMEOUT_SECONDS = 600
_REFUSED = re.compile(
    r"Authentication failed|Permission denied|could not read Username|error: 40[13]|not found"
    r"|does not appear to be a git repository|\[remote rejected\]",
    re.IGNORECASE,
)
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
_TRACKING = "refs/remotes/origin/"


def fetch_branch(repo: Repository, branch: str) -> str | None:
    """The branch's commit on origin, or None if it has no such branch."""
    refspec = f"+refs/heads/{branch}:{_TRACKING}{branch}"
    result = repo.git.attempt(*_FETCH, "origin", refspec, timeout=_TIMEOUT_SECONDS)
    if "couldn't find remote ref" in result.stderr:
        return None
    if result.code:
        raise _explained("fetch from", result.stderr)
    return repo.resolve(_TRACKING + branch)


def fetch_branches(repo: Repository, prefix: str) -> dict[str, str]:
    refspec = f"+refs/heads/{prefix}*:{_TRACKING}{prefix}*"
    result = repo.git.attempt(*_FETCH, "--prune", "origin", refspec, timeout=_TIMEOUT_SECONDS)
    if result.code:
        raise _explained("fetch from", result.stderr)
    return repo.tips(prefix, _TRACKING)


def push(repo: Repository, commit: str, branch: str) -> None:
    result = repo.git.attempt(
        *("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"),
        *("origin", f"{commit}:refs/heads/{branch}"),
        timeout=_TIMEOUT_SECONDS,
    )
    if "[rejected]" in result.text:
        raise TryLater(
            f"origin's {branch} has commits that this clone lacks. Both are kept.",
            "Run the same command again; it fetches them first.",
        )
    if result.code:
        raise _explained("push to", f"{result.stderr}\n{result.text}".strip())


def check_access(repo: Repository) -> None:
    result = repo.git.attempt("ls-remote", "origin", "HEAD", timeout=60)
    if result.code:
        raise _explained("read", result.stderr)


def _explained(action: str, output: str) -> PlanToPrError:
    message = f"Could not {action} origin: {output}"
    if _REFUSED.search(output):
        return UsageError(
            message, "Check origin's URL and your access with `git ls-remote origin`."
        )
    return TryLater(message, "Run the same command again later; nothing is lost.")
