"""Talking to `origin`: always by explicit refspec, and with force only under a lease."""

import re
from dataclasses import replace

from plan_to_pr.core.contention import Overtaken
from plan_to_pr.core.errors import PlanToPrError, TryLater, UsageError
from plan_to_pr.core.push_rule import require_own_branch
from plan_to_pr.workspace.git import GitResult
from plan_to_pr.workspace.repository import Repository

_TIMEOUT_SECONDS = 600
_REFUSED = re.compile(
    r"Authentication failed|Permission denied|could not read Username|error: 40[13]|not found"
    r"|does not appear to be a git repository|\[remote rejected\]",
    re.IGNORECASE,
)
FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
_TOKEN_VARIABLE = "PLAN_TO_PR_GIT_TOKEN"
_HELPER = (
    '!f() { if [ "$1" = get ]; then echo username=x-access-token; '
    f'printf "password=%s\\n" "${_TOKEN_VARIABLE}"; fi; }}; f'
)
_TRACKING = "refs/remotes/origin/"


def fetch_branch(repo: Repository, branch: str) -> str | None:
    """The branch's commit on origin, or None if it has no such branch."""
    refspec = f"+refs/heads/{branch}:{_TRACKING}{branch}"
    result = talk(repo, *FETCH, "origin", refspec, timeout=_TIMEOUT_SECONDS)
    if "couldn't find remote ref" in result.stderr:
        return None
    if result.code:
        raise explained(repo, "fetch from", result.stderr)
    return repo.resolve(_TRACKING + branch)


def fetch_branches(repo: Repository, prefix: str) -> dict[str, str]:
    refspec = f"+refs/heads/{prefix}*:{_TRACKING}{prefix}*"
    result = talk(repo, *FETCH, "--prune", "origin", refspec, timeout=_TIMEOUT_SECONDS)
    if result.code:
        raise explained(repo, "fetch from", result.stderr)
    return repo.tips(prefix, _TRACKING)


def fetch_commit(repo: Repository, commit: str) -> None:
    """If origin still gives it out, as forges do for a PR whose branch is deleted."""
    if re.fullmatch(r"[0-9a-f]{40,64}", commit) and not repo.resolve(commit):
        talk(repo, *FETCH, "origin", commit, timeout=_TIMEOUT_SECONDS)


def known_tip(repo: Repository, branch: str) -> str | None:
    """As last fetched or pushed."""
    return repo.resolve(_TRACKING + branch)


def push(
    repo: Repository,
    commit: str,
    branch: str,
    plan_id: str,
    *,
    as_set: bool = False,
    replacing: str | None = None,
) -> None:
    """`as_set` says that the name is what `forge.branch` gives, wherever that puts it.

    `replacing` rewrites the branch, provided that origin still has it at that commit.
    """
    if not as_set:
        require_own_branch(branch, plan_id)
    lease = [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
    result = talk(
        repo,
        *("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", *lease),
        *("origin", f"{commit}:refs/heads/{branch}"),
        timeout=_TIMEOUT_SECONDS,
    )
    if "[rejected]" in result.text:
        raise Overtaken(
            f"origin's {branch} has commits that this clone lacks. Both are kept.",
            "Run the same command again; it fetches them first.",
        )
    if result.code:
        raise explained(repo, "push to", f"{result.stderr}\n{result.text}".strip())
    # In a single-branch clone, as CI makes them, git does not keep track of this itself.
    if known_tip(repo, branch) != commit:
        repo.git.run("update-ref", _TRACKING + branch, commit)


def talk(repo: Repository, *arguments: str, timeout: float) -> GitResult:
    login = repo.git.login() if repo.git.login else None
    if not login or not login.token:
        return repo.git.attempt(*arguments, timeout=timeout)
    # Git asks a helper for its own server only, also after a redirect. The empty one comes first
    # so that no helper of the user's stores the token.
    key = f"credential.{login.server}.helper"
    git = replace(repo.git, options=(*repo.git.options, "-c", f"{key}=", "-c", f"{key}={_HELPER}"))
    return git.attempt(*arguments, environment={_TOKEN_VARIABLE: login.token}, timeout=timeout)


def explained(repo: Repository, action: str, output: str) -> PlanToPrError:
    message = f"Could not {action} origin: {output}"
    if not _REFUSED.search(output):
        return TryLater(message, "Run the same command again later; nothing is lost.")
    advice = "Check origin's URL and your access with `git ls-remote origin`."
    if login := repo.git.login() if repo.git.login else None:
        needs = "is current and may push there" if login.token else "is set"
        advice = f"Check origin's URL, and that {login.variable} {needs}."
    if ".github/workflows" in output:
        advice = "Pushing a workflow needs a token with the workflow permission."
    return UsageError(message, advice)
