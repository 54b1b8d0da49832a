"""plan.md"""

import re

from plan_to_pr.core.markdown import code, inline, prose
from plan_to_pr.core.plan import Task, Ticket
from plan_to_pr.core.records import Plan
from plan_to_pr.core.text import count, shorten
from plan_to_pr.pipeline.pages.parts import bullets, numbered, page, section


def plan_page(plan: Plan) -> str:
    size = f"{count(len(plan.tickets), 'ticket')}, {count(len(plan.tasks()), 'task')}"
    return page(
        f"# {inline(plan.title)}",
        _prefixed("> ", prose(plan.request)),
        prose(plan.summary),
        bullets(
            [
                f"**Size:** {size}. A ticket is one branch and one PR; a task is one commit.",
                f"**Base:** {code(plan.base)}",
                f"**Destination:** {inline(plan.destination.describe())}",
            ]
        ),
        _graph(plan),
        section("## Assumptions", bullets(map(inline, plan.assumptions))),
        *map(_ticket, plan.tickets),
        section("## Mended by the slice check", bullets(map(inline, plan.mends))),
        section("## Feedback taken in", numbered(map(inline, plan.feedback))),
        "---",
        f"Plan {code(plan.id)}. This page is made from `plan.json`: to change the plan, edit that "
        "or run `plan-to-pr revise`.",
    )


def _graph(plan: Plan) -> str:
    nodes = {ticket.id: f"n{number}" for number, ticket in enumerate(plan.tickets, start=1)}
    lines = ["```mermaid", "flowchart LR", f'  base(["{_label(plan.base)}"])']
    for ticket in plan.tickets:
        parent = nodes.get(ticket.depends_on or "", "base")
        label = _label(f"{ticket.id}: {shorten(ticket.title, 70)}")
        lines.append(f'  {parent} --> {nodes[ticket.id]}["{label}"]')
    return "\n".join([*lines, "```"])


def _label(text: str) -> str:
    """Mermaid reads #NN; as that character, and never as syntax."""
    return re.sub(r"[\"#%&;<>`\\$*_\[\]{}|]", lambda found: f"#{ord(found[0])};", text)


def _ticket(ticket: Ticket) -> str:
    return section(
        f"## {ticket.id}: {inline(ticket.title)}",
        f"Builds on {ticket.depends_on}." if ticket.depends_on else "",
        prose(ticket.description),
        section("**Done when**", numbered(map(inline, ticket.acceptance_criteria))),
        *map(_task, ticket.tasks),
    )


def _task(task: Task) -> str:
    files = bullets(f"{verb} {', '.join(map(code, paths))}" for verb, paths in task.files_by_verb())
    return page(f"### {task.id}: {inline(task.title)}", prose(task.description), files).rstrip("\n")


def _prefixed(prefix: str, text: str) -> str:
    return "\n".join((prefix + line).rstrip() for line in text.split("\n"))
