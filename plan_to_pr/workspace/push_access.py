"""Whether origin lets us push. A token that can only read passes every other check."""

from plan_to_pr.workspace.origin import explained, talk
from plan_to_pr.workspace.repository import Repository

# Deleting needs no commit, and a dry run signs in as a push does but sends no command.
_NO_SUCH_BRANCH = ":refs/heads/plan-to-pr/access-check"


def check_push_access(repo: Repository) -> None:
    options = ("--dry-run", "--no-follow-tags", "--recurse-submodules=no")
    result = talk(repo, "push", *options, "origin", _NO_SUCH_BRANCH, timeout=60)
    if result.code:
        raise explained(repo, "push to", result.stderr)
