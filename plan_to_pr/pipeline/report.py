"""A plan's standing, for `show`, `status` and `--json`. Scripts rely on these fields."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.evidence import Verdict
from plan_to_pr.core.execution import Execution, Failure, MergeCheck
from plan_to_pr.core.plan import Task, Ticket
from plan_to_pr.core.records import Destination, Published, Tickets, TicketState
from plan_to_pr.core.spend import Spend
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.reconcile import reconcile
from plan_to_pr.pipeline.standing import ApprovalState, standing_of
from plan_to_pr.state.folder import EXECUTION, TICKETS, PlanFolder

PlanState = Literal[
    "awaiting approval", "rejected", "approved", "in progress", "failed", "in review", "done"
]


class TaskReport(Task):
    state: Literal["to do", "failed", "done", "no change"]
    commit: str | None
    checks: list[Verdict]


class TicketReport(BaseModel):
    id: str
    title: str
    description: str
    depends_on: str | None
    acceptance_criteria: list[str]
    state: TicketState
    branch: str | None
    ticket_url: str | None
    pr_url: str | None
    failure: Failure | None
    spend: Spend
    tasks: list[TaskReport]


class ApprovalReport(BaseModel):
    state: ApprovalState
    by: str | None
    at: datetime | None
    reason: str


class PlanReport(BaseModel):
    id: str
    title: str
    state: PlanState
    request: str
    summary: str
    assumptions: list[str]
    mends: list[str]
    created_at: datetime
    base: str
    destination: Destination
    folder: Path
    approval: ApprovalReport
    expected_calls: int
    spend: Spend
    merge_check: MergeCheck | None
    tickets: list[TicketReport]


class DamagedPlan(BaseModel):
    id: str
    state: Literal["damaged"] = "damaged"
    problem: str
    next_step: str


def report_plan(project: Project, folder: PlanFolder) -> PlanReport:
    """Takes no lock and writes nothing, so it works while a run is going."""
    plan, filed = folder.plan(), folder.load(TICKETS) or Tickets()
    execution = folder.load(EXECUTION) or Execution()
    if execution.tickets:
        base = project.known_base_commit(plan.base, plan.destination.push)
        reconcile(project.repo, plan, execution, base)
    standing = standing_of(project, folder, plan)
    decided = standing.approval
    tickets = [_ticket(folder, ticket, execution, filed) for ticket in plan.tickets]
    return PlanReport(
        **{name: value for name, value in plan if name != "tickets"},
        state=_state(standing.state, {ticket.state for ticket in tickets}),
        folder=folder.path,
        approval=ApprovalReport(
            state=standing.state,
            by=decided.by if decided else None,
            at=decided.at if decided else None,
            reason=decided.reason if decided else standing.damage,
        ),
        expected_calls=sum(map(execution.expected_calls, plan.tickets)),
        spend=execution.spend,
        merge_check=execution.merge_check,
        tickets=tickets,
    )


def report_all(project: Project) -> list[PlanReport | DamagedPlan]:
    """Newest first. One damaged plan does not hide the others."""
    reports: list[PlanReport | DamagedPlan] = []
    for folder in project.plans.newest_first():
        try:
            reports.append(report_plan(project, folder))
        except UsageError as error:
            reports.append(
                DamagedPlan(id=folder.id, problem=error.message, next_step=error.next_step)
            )
    return reports


def _state(approval: ApprovalState, tickets: set[TicketState]) -> PlanState:
    if tickets <= {"done", "dropped"}:
        return "done"
    if approval != "approved":
        return "rejected" if approval == "rejected" else "awaiting approval"
    if "failed" in tickets:
        return "failed"
    if tickets <= {"in review", "done", "dropped"}:
        return "in review"
    return "approved" if tickets == {"to do"} else "in progress"


def _ticket(
    folder: PlanFolder, ticket: Ticket, execution: Execution, filed: Tickets
) -> TicketReport:
    record, state = execution.tickets.get(ticket.id), execution.state_of(ticket)
    failure = record.failure if record and state == "failed" else None
    tasks = []
    for task in ticket.tasks:
        done = record.task(task.id) if record and record.is_finished(task) else None
        unfinished = "failed" if failure and failure.task == task.id else "to do"
        details = {
            "state": ("done" if done.commit else "no change") if done else unfinished,
            "commit": done.commit if done else None,
            "checks": done.verdicts if done else [],
        }
        tasks.append(TaskReport.model_validate({**dict(task), **details}))
    return TicketReport(
        **{name: value for name, value in ticket if name != "tasks"},
        state=state,
        branch=record.branch if record else None,
        ticket_url=_address(folder, filed.tickets.get(ticket.id)),
        pr_url=_address(folder, record.pull if record else None),
        failure=failure,
        spend=record.spend if record else Spend(),
        tasks=tasks,
    )


def _address(folder: PlanFolder, published: Published | None) -> str | None:
    if published is None:
        return None
    url = published.link.url
    return url if "://" in url else str(folder.path / url)
