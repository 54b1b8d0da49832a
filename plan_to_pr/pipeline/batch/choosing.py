"""Which of a plan's tickets a batch works on, and why not the others."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from plan_to_pr.core.execution import Execution
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Plan
from plan_to_pr.pipeline.batch.parking import ticket_strikes
from plan_to_pr.pipeline.batch.survey import has_open_pull


@dataclass
class Choice:
    work: list[Ticket] = field(default_factory=list)
    parked: list[Ticket] = field(default_factory=list)
    over_cap: list[Ticket] = field(default_factory=list)


def choose(
    plan: Plan,
    execution: Execution,
    room: int,
    park_after: int | None,
    strikes_at_start: Mapping[str, int],
) -> Choice:
    """`room` is how many more PRs may be opened."""
    choice = Choice()
    held: set[str] = set()
    for ticket in sorted(plan.tickets, key=lambda ticket: len(plan.ancestors(ticket))):
        if execution.state_of(ticket) not in ("to do", "in progress", "failed"):
            continue
        if execution.closed_under(plan, ticket):
            continue
        strikes = ticket_strikes(execution, ticket)
        needs_room = not has_open_pull(plan, execution, ticket.id)
        if park_after is not None and strikes >= park_after:
            choice.parked.append(ticket)
        elif any(parent.id == ticket.depends_on for parent in choice.over_cap):
            choice.over_cap.append(ticket)
        # A higher count means that another job of the same matrix has just tried it.
        elif ticket.depends_on in held or strikes > strikes_at_start.get(ticket.id, 0):
            pass
        elif needs_room and room <= 0:
            choice.over_cap.append(ticket)
        else:
            choice.work.append(ticket)
            room -= needs_room
            continue
        held.add(ticket.id)
    return choice
