"""`execute --dry-run`."""

from collections.abc import Iterator

from plan_to_pr.core.plan import Ticket
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.standing import require_approval
from plan_to_pr.pipeline.work.selection import ExecuteOptions, accepted_task, selected_tickets
from plan_to_pr.pipeline.work.ticket_branch import planned_branch
from plan_to_pr.state.folder import TICKETS
from plan_to_pr.workspace.detect import resolve_commands


def planned_steps(opened: OpenPlan, options: ExecuteOptions) -> list[str]:
    """The steps that `execute` would take."""
    require_approval(opened.project, opened.folder, opened.plan)
    base = opened.meet_base()
    test = resolve_commands(opened.project.config.checks, opened.project.repo, base).test
    filed = opened.folder.load(TICKETS)
    steps = [
        f"file ticket {ticket.id}: {ticket.title}"
        for ticket in opened.plan.tickets
        if not filed or ticket.id not in filed.tickets
    ]
    chosen, accepted = selected_tickets(opened, options.tickets), accepted_task(opened, options)
    for ticket in sorted(chosen, key=lambda ticket: len(opened.plan.ancestors(ticket))):
        steps += [f"{ticket.id}: {step}" for step in _ticket_steps(opened, ticket, test, accepted)]
    return steps


def _ticket_steps(
    opened: OpenPlan, ticket: Ticket, test: str, accepted: str | None
) -> Iterator[str]:
    plan, execution = opened.plan, opened.execution
    record, left = execution.tickets.get(ticket.id), execution.unfinished(ticket)
    if not (record and record.head):
        name = record.branch if record else planned_branch(opened, ticket)
        yield f"create {name} from {ticket.depends_on or plan.base}"
    checking = f"run `{test}`" if test else "run no tests"
    to_write = [task for task in left if task.id != accepted]
    if to_write != left:
        yield f"take your commit as {accepted}, {checking}"
    if to_write and execution.expected_calls(ticket) > len(left):
        yield "choose the files to show (1 model call)"
    for task in to_write:
        yield f"write {task.id} {task.title} (1 model call), {checking}, commit"
    if execution.state_of(ticket) not in ("in review", "done") or left:
        yield f"{'push, and ' if plan.destination.push else ''}open or update the draft PR"
