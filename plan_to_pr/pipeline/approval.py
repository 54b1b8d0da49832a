"""Phase 2: show a person what they decide on, and record the decision."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.records import Approval, Plan
from plan_to_pr.pipeline.checks.check_facts import describe_checks
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.plans.mending import mend
from plan_to_pr.pipeline.plans.plan_changes import changes_between
from plan_to_pr.pipeline.plans.plan_check import as_list, plan_problems, plan_warnings
from plan_to_pr.pipeline.standing import Standing, as_configured, standing_of
from plan_to_pr.state.folder import APPROVAL, PLAN
from plan_to_pr.workspace.detect import Commands, resolve_commands


@dataclass(frozen=True)
class Review:
    """What a person should see before deciding."""

    standing: Standing
    changes: list[str]
    commands: Commands
    checks: list[tuple[str, str]]
    warnings: list[str]


def review(opened: OpenPlan) -> Review:
    """Mends a hand edit, or refuses it if that fails. Takes on the configured destination."""
    project = opened.project
    project.repo.identity()
    standing = standing_of(project, opened.folder, opened.plan)
    opened.plan = plan = as_configured(project, opened.plan)
    base = opened.meet_base()
    plan, mends = mend(plan, project.repo.tree(base), opened.execution)
    if problems := plan_problems(plan, project.repo, base, opened.execution, plan.retired_ids):
        raise UsageError(
            f"The plan cannot be carried out as it stands:\n{as_list(problems)}",
            f"Correct {opened.folder.path / PLAN.name}, or run "
            f'`plan-to-pr revise "FEEDBACK" --plan {plan.id}`.',
        )
    if mends:
        plan.mends += mends
        _save_mended(opened, plan)
    if standing.approval:
        earlier = standing.approval.fields
    else:
        earlier = (opened.branch.first_plan() or plan).approved_fields()
    finished = {t.id for ticket, t in plan.tasks() if t not in opened.execution.unfinished(ticket)}
    return Review(
        standing,
        changes_between(earlier, plan.approved_fields(), finished),
        resolve_commands(project.config.checks, project.repo, base),
        describe_checks(project, base),
        plan_warnings(plan),
    )


def _save_mended(opened: OpenPlan, plan: Plan) -> None:
    """What the person wrote is kept beside it."""
    path = opened.folder.path / PLAN.name
    write_atomically(path.with_name(f"{PLAN.name}.replaced"), path.read_bytes())
    plan.retired_ids += [name for name in opened.plan.ids() if name not in plan.ids()]
    written_for = opened.folder.plan().destination
    opened.folder.save(PLAN, plan.model_copy(update={"destination": written_for}))
    opened.plan = plan
    opened.checkpoint("Mend the plan")


def decide(opened: OpenPlan, decision: Literal["approved", "rejected"], reason: str = "") -> None:
    plan = as_configured(opened.project, opened.plan)
    approval = Approval(
        plan=plan.id,
        decision=decision,
        by=opened.project.repo.identity(),
        at=datetime.now(UTC),
        reason=reason,
        sha256=plan.sha256(),
        fields=plan.approved_fields(),
    )
    # From the file, so that an edit made while the question was open is kept, and is unapproved.
    on_disk = opened.folder.plan()
    if on_disk.destination != plan.destination:
        opened.folder.save(PLAN, on_disk.model_copy(update={"destination": plan.destination}))
    opened.plan = plan
    opened.folder.save(APPROVAL, approval)
    opened.share("Approve the plan" if decision == "approved" else "Reject the plan")
