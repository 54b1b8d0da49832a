"""The push-guard's rule. It lives here so that the one function that pushes can call it."""

import re

from plan_to_pr.core.errors import UsageError


def require_own_branch(branch: str, plan_id: str) -> None:
    """Branch names are read from state files, which anyone can edit. A full ref name serves too."""
    own = rf"(?:refs/(?:heads/)?)?plan-to-pr/{re.escape(plan_id)}/\w[\w-]*(?:\.[\w-]+)*"
    if not re.fullmatch(own, branch):
        raise UsageError(
            f"push-guard: {branch} is not a branch of plan {plan_id}, so it is not pushed.",
            f"Its branches start with plan-to-pr/{plan_id}/. Correct the name in execution.json.",
        )
