"""Which tickets and tasks the flags of `execute` name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.plan import Ticket
from plan_to_pr.pipeline.open_plan import OpenPlan


@dataclass(frozen=True)
class ExecuteOptions:
    tickets: Sequence[str] = ()
    jobs: int = 4
    hint: str | None = None
    accept: str | None = None


def selected_tickets(opened: OpenPlan, names: Sequence[str]) -> list[Ticket]:
    """Started tickets come first, so that a small quota ends in whole PRs."""
    plan, execution = opened.plan, opened.execution
    by_name = {ticket.id.lower(): ticket for ticket in plan.tickets}
    wanted = _named(names) or set(by_name)
    if unknown := sorted(wanted - by_name.keys()):
        raise UsageError(
            f"Plan {plan.id} has no ticket {unknown[0].upper() or 'with an empty id'}.",
            f"Give --ticket one of: {', '.join(ticket.id for ticket in plan.tickets)}.",
        )
    chosen = [ticket for name, ticket in by_name.items() if name in wanted]
    for ticket in chosen:
        parent = plan.ticket(ticket.depends_on) if ticket.depends_on else None
        if parent and parent not in chosen and _is_unready(opened, parent):
            raise UsageError(
                f"{ticket.id} builds on {parent.id}, which is not finished.",
                f"Add --ticket {parent.id}, or leave --ticket out.",
            )
    merged = {name for name, record in execution.tickets.items() if record.merged}
    open_tickets = [ticket for ticket in chosen if ticket.id not in merged]
    open_tickets = [ticket for ticket in open_tickets if not _is_given_up(opened, ticket)]
    return sorted(open_tickets, key=lambda ticket: ticket.id not in execution.tickets)


def _is_unready(opened: OpenPlan, ticket: Ticket) -> bool:
    execution = opened.execution
    return bool(execution.unfinished(ticket)) or execution.state_of(ticket) == "failed"


def _is_given_up(opened: OpenPlan, ticket: Ticket) -> bool:
    closed = opened.execution.closed_under(opened.plan, ticket)
    if closed:
        opened.project.progress.warn(
            f"{ticket.id} is skipped: the PR of {closed} was closed unmerged."
        )
    return closed is not None


def _named(lists: Sequence[str]) -> set[str]:
    """An empty --ticket, as from an unset variable, must not come to mean every ticket."""
    return {name for text in lists for name in re.findall(r"[^\s,;]+", text.lower()) or [""]}


def accepted_task(opened: OpenPlan, options: ExecuteOptions) -> str | None:
    if (name := options.accept) is None:
        return None
    for ticket, task in opened.plan.tasks():
        if task.id.lower() != name.strip().lower():
            continue
        if options.tickets and ticket.id.lower() not in _named(options.tickets):
            raise UsageError(
                f"{task.id} belongs to {ticket.id}, which --ticket leaves out.",
                f"Add --ticket {ticket.id}, or leave --ticket out.",
            )
        if task not in opened.execution.unfinished(ticket):
            opened.project.progress.note(f"{task.id} is finished, so there is nothing to accept.")
        return task.id
    raise UsageError(
        f"Plan {opened.plan.id} has no task {name}.",
        f"Run `plan-to-pr show --plan {opened.plan.id}` to see the tasks' ids.",
    )
