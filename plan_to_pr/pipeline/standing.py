"""The gate. Nothing is ticketed or executed without a valid approval."""

from dataclasses import dataclass
from typing import Literal

from plan_to_pr.core.errors import NotApproved, PlanRejected, UsageError
from plan_to_pr.core.records import Approval, Plan
from plan_to_pr.gates.builtin.plan_first import approval_state
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.publish.destination import resolve_destination
from plan_to_pr.state.folder import APPROVAL, PlanFolder

ApprovalState = Literal["missing", "damaged", "stale", "rejected", "approved"]


@dataclass(frozen=True)
class Standing:
    state: ApprovalState
    approval: Approval | None = None
    damage: str = ""


def standing_of(project: Project, folder: PlanFolder, plan: Plan) -> Standing:
    try:
        approval = folder.load(APPROVAL)
    except UsageError as error:
        return Standing("damaged", damage=error.message)
    if approval is None:
        return Standing(approval_state(plan.id, "", None))
    sha256 = as_configured(project, plan).sha256()
    return Standing(approval_state(plan.id, sha256, approval.model_dump()), approval)


def require_approval(project: Project, folder: PlanFolder, plan: Plan) -> None:
    """Reads the files afresh, so that a withdrawal or an edit stops a run in progress."""
    standing = standing_of(project, folder, plan)
    approve = f"Read it with `plan-to-pr show --plan {plan.id}`, then run "
    approve += f"`plan-to-pr approve --plan {plan.id}`."
    if standing.state == "rejected" and standing.approval:
        raise PlanRejected(
            f"Plan {plan.id} was rejected by {standing.approval.by}: {standing.approval.reason}",
            f'Run `plan-to-pr revise "FEEDBACK" --plan {plan.id}`, or make a new plan.',
        )
    if standing.state == "missing":
        raise NotApproved(f"Plan {plan.id} is not approved.", approve)
    if standing.state == "damaged":
        raise NotApproved(
            standing.damage,
            f"Run `plan-to-pr approve --plan {plan.id}`, or take it from the plan branch with "
            f"`plan-to-pr restore {APPROVAL.name} --plan {plan.id}`.",
        )
    if standing.state == "stale" or folder.plan().sha256() != plan.sha256():
        raise NotApproved(
            f"The approval of {plan.id} is stale: the plan, its base or its destination has "
            "changed since the decision.",
            f"Run `plan-to-pr approve --plan {plan.id}`, which shows what changed.",
        )


def as_configured(project: Project, plan: Plan) -> Plan:
    return plan.model_copy(update={"destination": resolve_destination(project, plan.destination)})
