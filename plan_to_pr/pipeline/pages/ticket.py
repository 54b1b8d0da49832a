"""A ticket's text."""

import re

from plan_to_pr.core.execution import Failure, TicketRecord
from plan_to_pr.core.inert import inert_text
from plan_to_pr.core.markdown import block, code, inline, prose
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Link, Plan
from plan_to_pr.core.secrets import redact
from plan_to_pr.pipeline.pages.parts import bullets, checklist, link, numbered, page, section

# The last line of a request that was taken from a ticket.
_SOURCE = re.compile(r"\n\nFrom (https?://\S{1,2000})\Z")


def ticket_body(
    plan: Plan, ticket: Ticket, record: TicketRecord | None, parent: Link | None
) -> str:
    board = plan.destination.board
    facts = [f"Plan: {inline(plan.title)} ({code(plan.id)})"]
    if source := _SOURCE.search(plan.request):
        facts.append(
            f"Requested in: {link('the original ticket', Link(key='', url=source[1]), board)}"
        )
    if ticket.depends_on:
        name = f"{ticket.depends_on}: {inline(plan.ticket(ticket.depends_on).title)}"
        facts.append(f"Depends on: {link(name, parent, board) if parent else name}")
    if record:
        facts.append(f"Branch: {code(record.branch)}")
    if record and record.pull:
        facts.append(f"Pull request: {link(inline(ticket.title), record.pull.link, board)}")
    failure = record.failure if record else None
    return page(
        prose(ticket.description),
        section("## Acceptance criteria", numbered(map(inline, ticket.acceptance_criteria))),
        section("## Tasks", checklist(ticket, record)),
        section(f"## {failure.task or ticket.id} failed", block(failure.reason)) if failure else "",
        section("## Links", bullets(facts)),
    )


def failure_comment(plan: Plan, ticket_id: str, failure: Failure) -> str:
    return page(
        f"{failure.task or ticket_id} failed, so this ticket has no PR yet.",
        block(inert_text(redact(failure.reason))),
        f"{code(f'plan-to-pr show --plan {plan.id}')} gives the diff and the log.",
    )


def dropped_body(plan: Plan) -> str:
    return page(f"This ticket is no longer part of plan {code(plan.id)}.")
