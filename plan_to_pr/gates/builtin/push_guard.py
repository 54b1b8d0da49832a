"""push-guard: nothing is pushed but the plan's own branches."""

from collections.abc import Mapping

from plan_to_pr.core.push_rule import require_own_branch
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_facts


def _decide(push: Mapping[str, str]) -> list[Finding]:
    require_own_branch(push["branch"], push["plan"])
    return []


if __name__ == "__main__":
    run_on_facts(_decide)
