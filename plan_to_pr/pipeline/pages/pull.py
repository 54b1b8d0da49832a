"""A PR's description: what was done, what was checked, and what was not."""

from plan_to_pr.core.markdown import code, inline, prose
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Link, Plan, TicketRecord, Verdict
from plan_to_pr.pipeline.pages.parts import bullets, checklist, link, numbered, page, section
from plan_to_pr.state.plan_branch import branch_prefix


def pull_body(
    plan: Plan, ticket: Ticket, record: TicketRecord, head_tree: str, target: str, filed: Link
) -> str:
    stacked = f"Stacked on {code(target)}: merge that first." if target != plan.base else ""
    dropped = [name for task in ticket.tasks for name in record.task(task.id).dropped]
    models = ", ".join(map(code, record.spend.models))
    facts = [
        f"Ticket: {link(ticket.id, filed, plan.destination.forge)}",
        f"Plan: {inline(plan.title)}, on the branch {code(branch_prefix(plan.id) + 'plan')}",
        f"Written by {models}: {record.spend.describe()}" if models else "",
    ]
    return page(
        prose(ticket.description),
        stacked,
        section("## Tasks", checklist(ticket, record)),
        section("## Acceptance criteria", _criteria(ticket, record)),
        section("## Checks", _checks(record, head_tree)),
        section("## Removed on purpose", bullets(map(code, dropped))),
        section("## Origin", bullets(filter(None, facts))),
    )


def _criteria(ticket: Ticket, record: TicketRecord) -> str:
    lines = []
    for number, criterion in enumerate(ticket.acceptance_criteria, start=1):
        claims = (record.task(task.id).claimed_tests.get(number, []) for task in ticket.tasks)
        tests = ", ".join(map(code, dict.fromkeys(test for claim in claims for test in claim)))
        evidence = (
            f"The model names {tests}; not verified." if tests else "Unproven: no test named."
        )
        lines.append(f"{inline(criterion)}\n   - {evidence}")
    return numbered(lines)


def _checks(record: TicketRecord, head_tree: str) -> str:
    last = next((t for t in record.tasks.values() if t.checked_tree == head_tree), None)
    if last is None:
        return "**Unchecked:** the branch has been changed since the checks last ran."
    # A later task's pass says nothing of what an earlier one lost, or left unlocked.
    earlier = [
        verdict.model_copy(update={"detail": f"{task_id}: {verdict.detail}"})
        for task_id, task in record.tasks.items()
        for verdict in task.verdicts
        if task is not last and task.commit and verdict.result != "pass"
        if verdict not in last.verdicts and verdict.gate not in ("lint", "test")
    ]
    return page(
        bullets(map(_verdict, [*last.verdicts, *earlier])),
        "Results for the last commit. Commands ran without keys, and with no sandbox.",
    ).rstrip("\n")


def _verdict(verdict: Verdict) -> str:
    is_command = verdict.result != "uncertain" and verdict.gate != "lost-code"
    detail = code(verdict.detail) if is_command else inline(verdict.detail)
    return f"**{verdict.gate}: {verdict.label()}**" + (f" ({detail})" if verdict.detail else "")
