"""Pieces that the pages share."""

from collections.abc import Iterable
from urllib.parse import quote

from plan_to_pr.core.execution import TicketRecord
from plan_to_pr.core.markdown import code, inline
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Link, Place


def page(*blocks: str) -> str:
    return "\n\n".join(block for block in blocks if block) + "\n"


def section(heading: str, *blocks: str) -> str:
    """Nothing at all when there is nothing to put under the heading."""
    return page(heading, *blocks).rstrip("\n") if any(blocks) else ""


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, start=1))


def checklist(ticket: Ticket, record: TicketRecord | None) -> str:
    lines = []
    for task in ticket.tasks:
        finished = record is not None and record.is_finished(task)
        line = f"[{'x' if finished else ' '}] **{task.id}** {inline(task.title)}"
        if record and finished:
            done = record.task(task.id)
            if done.commit:
                line += f" ({done.commit[:7]}{', written by a person' if done.by_person else ''})"
            elif done.no_change:
                line += f" (no commit; the model saw no need: {inline(done.no_change.reason)})"
        lines.append(line)
    return bullets(lines)


def link(label: str, target: Link, shown_at: Place) -> str:
    if target.url.startswith(("https://", "http://")):
        return f"[{label}]({quote(target.url, safe=':/?&=%#@')})"
    # A local page can reach its neighbours; a page on a service cannot.
    if shown_at.provider == "local":
        return f"[{label}](../{quote(target.url)})"
    return f"{label} ({code(target.url)} in the plan's folder)"
