"""What code can tell about a plan before a person is asked to approve it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from graphlib import CycleError

from plan_to_pr.core.execution import Execution
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.pipeline.plans.plan_files import file_problems
from plan_to_pr.pipeline.plans.slices import overlap_warnings, parents_first
from plan_to_pr.workspace.repository import Repository

_WORKFLOW = re.compile(r"\.(github|gitea|forgejo)/workflows/.*|\.gitlab-ci\.yml")
_MOST_SHOWN = 20


def plan_problems(
    plan: PlanContent,
    repo: Repository,
    base: str,
    execution: Execution,
    retired: Collection[str] = (),
) -> list[str]:
    problems = [*_structure(plan, retired), *_started_work(plan, execution)]
    return problems or list(file_problems(plan, repo, base, execution))


def revision_problems(old: PlanContent, new: PlanContent, execution: Execution) -> list[str]:
    """Stricter than for a hand edit: a model that rewords a finished task means to redo it."""
    revised = {task.id: task for _, task in new.tasks()}
    return [
        f"{task.id} is finished, so it must be copied exactly; add a new task to change its result"
        for ticket, task in old.tasks()
        if task not in execution.unfinished(ticket) and revised.get(task.id) != task
    ]


def plan_warnings(plan: PlanContent) -> list[str]:
    return [
        f"{task.id} changes the CI workflow {path}; pushing it may need more permission."
        for _, task in plan.tasks()
        for path in task.written
        if _WORKFLOW.fullmatch(path)
    ] + list(overlap_warnings(plan))


def as_list(problems: list[str]) -> str:
    more = [f"and {len(problems) - _MOST_SHOWN} more"] if len(problems) > _MOST_SHOWN else []
    return "\n".join(f"- {problem}" for problem in [*problems[:_MOST_SHOWN], *more])


def _structure(plan: PlanContent, retired: Collection[str]) -> Iterator[str]:
    # Ids name branches and files, where letter case may not count.
    uses = Counter(name.lower() for name in plan.ids())
    for name in dict.fromkeys(plan.ids()):
        if uses[name.lower()] > 1:
            yield f"the id {name} is used more than once"
        if name.lower() in map(str.lower, retired):
            yield f"the id {name} belonged to something that was dropped; take a new one"
    known = {ticket.id for ticket in plan.tickets}
    for ticket in plan.tickets:
        if "." in ticket.id:
            yield f"the ticket id {ticket.id} has a dot; ticket ids look like T1"
        if not ticket.acceptance_criteria:
            yield f"{ticket.id} has no acceptance criteria"
        if ticket.depends_on and ticket.depends_on not in known:
            yield f"{ticket.id} depends on {ticket.depends_on}, which is no ticket of this plan"
    try:
        parents_first(plan)
    except CycleError as cycle:
        yield f"tickets depend on each other in a circle: {' -> '.join(cycle.args[1])}"


def _started_work(plan: PlanContent, execution: Execution) -> Iterator[str]:
    tickets = {ticket.id: ticket for ticket in plan.tickets}
    for ticket_id, record in execution.tickets.items():
        if not record.has_commits:
            continue
        if (ticket := tickets.get(ticket_id)) is None:
            yield f"{ticket_id} is started, so it must stay in the plan"
            continue
        if ticket.depends_on != record.depends_on:
            yield f"{ticket_id} is started, so depends_on must stay {record.depends_on or 'null'}"
        listed = {task.id for task in ticket.tasks}
        for task_id, task in record.tasks.items():
            if task.commit and task_id not in listed:
                yield f"{task_id} is finished, so it must stay in {ticket_id}"
        if record.merged and execution.unfinished(ticket):
            yield f"{ticket_id} is merged, so it takes no more tasks; add a new ticket"
