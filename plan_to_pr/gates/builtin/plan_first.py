"""plan-first: nothing is ticketed or executed without a valid approval."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_facts

State = Literal["missing", "stale", "rejected", "approved"]


def approval_state(plan_id: str, sha256: str, approval: Mapping[str, Any] | None) -> State:
    """`approval` is the content of approval.json, and `sha256` is of the plan as it is now."""
    if approval is None:
        return "missing"
    if approval["plan"] != plan_id or approval["sha256"] != sha256:
        return "stale"
    return "approved" if approval["decision"] == "approved" else "rejected"


def _decide(facts: Mapping[str, Any]) -> Iterator[Finding]:
    state = approval_state(facts["plan"], facts["sha256"], facts.get("approval"))
    if state != "approved":
        yield Finding(f"the approval of {facts['plan']} is {state}")


if __name__ == "__main__":
    run_on_facts(_decide)
