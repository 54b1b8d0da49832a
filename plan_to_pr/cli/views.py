"""Plans and their progress, as people read them in a terminal."""

from plan_to_pr.cli.output import Output
from plan_to_pr.core.execution import Failure
from plan_to_pr.core.text import count
from plan_to_pr.pipeline.report import PlanReport, TaskReport, TicketReport
from plan_to_pr.state.folder import PLAN_PAGE

_COLOURS = {
    **dict.fromkeys(("approved", "in review", "done"), "green"),
    **dict.fromkeys(("awaiting approval", "in progress", "no change"), "yellow"),
    **dict.fromkeys(("failed", "rejected", "damaged"), "red"),
}
_BOXES = {"to do": "[ ]", "failed": "[!]", "done": "[x]", "no change": "[-]"}


def show_plan(out: Output, plan: PlanReport) -> None:
    """In full."""
    _heading(out, plan)
    out.say(("Request: ", "dim"), plan.request, hang=9)
    out.say(plan.summary)
    if plan.assumptions:
        out.say()
        out.say(("Assumptions", "bold"))
        for assumption in plan.assumptions:
            out.say(f"- {assumption}", indent=2, hang=2)
    for ticket in plan.tickets:
        out.say()
        _ticket_line(out, plan, ticket, indent=0)
        out.say(ticket.description, indent=2)
        for number, criterion in enumerate(ticket.acceptance_criteria, start=1):
            out.say((f"{number}. ", "dim"), criterion, indent=2, hang=3)
        for task in ticket.tasks:
            _task(out, task)
        _links(out, ticket, indent=2)
        if ticket.failure:
            _failure(out, ticket.failure, full=True)
    show_changes(out, "Mended by the slice check", plan.mends)
    out.say()
    _merges(out, plan)
    fact(out, "Base", plan.base)
    fact(out, "Destination", plan.destination.describe())
    fact(out, "Plan page", out.near(plan.folder / PLAN_PAGE))
    _decision(out, plan)
    fact(out, "Spent", plan.spend.describe())


def show_progress(out: Output, plan: PlanReport) -> None:
    _heading(out, plan)
    for ticket in plan.tickets:
        _ticket_line(out, plan, ticket, indent=2)
        _links(out, ticket, indent=6)
        if ticket.failure:
            _failure(out, ticket.failure, full=False)
    _merges(out, plan, indent=2)
    if plan.approval.state not in ("approved", "missing"):
        _decision(out, plan, indent=2)
    out.say((plan.spend.describe(), "dim"), indent=2)


def show_changes(out: Output, heading: str, changes: list[str]) -> None:
    if changes:
        out.say()
        out.say((heading, "bold yellow"))
    for change in changes:
        out.say(f"- {change}", indent=2, hang=2)


def fact(out: Output, label: str, text: str, indent: int = 0) -> None:
    out.say((f"{label:<13}", "dim"), text, indent=indent, hang=13)


def state_label(state: str) -> tuple[str, str]:
    return f"[{state}]", _COLOURS.get(state, "dim")


def _heading(out: Output, plan: PlanReport) -> None:
    out.say((plan.title, "bold"), "  ", (plan.id, "cyan"), "  ", state_label(plan.state))


def _ticket_line(out: Output, plan: PlanReport, ticket: TicketReport, indent: int) -> None:
    finished = sum(task.state in ("done", "no change") for task in ticket.tasks)
    size = count(len(ticket.tasks), "task")
    notes = [size if ticket.state == "to do" else f"{finished} of {size}"]
    if parent := next((other for other in plan.tickets if other.id == ticket.depends_on), None):
        waits = parent.state not in ("in review", "done") and plan.state == "failed"
        notes.append(f"{'waits for' if waits else 'builds on'} {parent.id}")
    title = (f"{ticket.id}  {ticket.title}", "" if indent else "bold")
    standing = ("  ", state_label(ticket.state), (f"  {', '.join(notes)}", "dim"))
    out.say(title, *standing, indent=indent, hang=len(ticket.id) + 2)


def _task(out: Output, task: TaskReport) -> None:
    box = (_BOXES[task.state], _COLOURS.get(task.state, "dim"))
    result = task.commit[:7] if task.commit else "no change" if task.state == "no change" else ""
    out.say(box, (f" {task.id} {task.title}", "bold"), (f"  {result}", "dim"), indent=2, hang=4)
    if task.description:
        out.say(task.description, indent=6)
    for verb, paths in task.files_by_verb():
        out.say((f"{verb} ", "dim"), (", ".join(paths), "cyan"), indent=6, hang=len(verb) + 1)
    if task.checks:
        results = ", ".join(f"{check.gate} {check.label()}" for check in task.checks)
        out.say(("checks ", "dim"), results, indent=6, hang=7)


def _links(out: Output, ticket: TicketReport, indent: int) -> None:
    links = {"branch": ticket.branch, "ticket": ticket.ticket_url, "PR": ticket.pr_url}
    for label, target in links.items():
        if target:
            out.say((f"{label:<7}", "dim"), out.near(target), indent=indent, hang=None)


def _failure(out: Output, failure: Failure, full: bool) -> None:
    indent = 2 if full else 6
    out.say((f"{failure.task or 'It'} failed: ", "red"), failure.reason, indent=indent)
    if failure.log:
        lines = failure.log.split("\n")
        out.say(("\n".join(lines if full else lines[-8:]), "dim"), indent=indent + 2, hang=None)
    if failure.diff and full:
        out.say(("The change that was not committed:", "red"), indent=indent)
        for line in failure.diff.split("\n"):
            colour = {"+": "green", "-": "red"}.get(line[:1], "dim")
            out.say((line, colour), indent=indent + 2, hang=None)
    if failure.next_step and full:
        out.say(failure.next_step, indent=indent)


def _merges(out: Output, plan: PlanReport, indent: int = 0) -> None:
    if plan.merge_check is None or plan.state == "done":
        return
    if plan.merge_check.result == "clean":
        out.say(("The branches merge with each other cleanly.", "dim"), indent=indent)
    elif plan.merge_check.result == "unchecked":
        text = "Whether the branches merge is unchecked: it needs git 2.38 and a common history."
        out.say((text, "yellow"), indent=indent)
    for conflict in plan.merge_check.conflicts:
        where = f" in {', '.join(conflict.paths)}" if conflict.paths else ""
        text = f"{' and '.join(conflict.tickets)} conflict{where}."
        out.say((text, "yellow"), " The PR that merges last will need a rebase.", indent=indent)


def _decision(out: Output, plan: PlanReport, indent: int = 0) -> None:
    approval = plan.approval
    if approval.state == "stale":
        fact(out, "Approval", "stale: the plan has changed since the last decision", indent)
    elif approval.state == "damaged":
        fact(out, "Approval", approval.reason, indent)
    elif approval.at:
        text = f"by {approval.by} on {approval.at.astimezone():%Y-%m-%d %H:%M}"
        reason = f": {approval.reason}" if approval.reason else ""
        fact(out, approval.state.capitalize(), text + reason, indent)
