"""Who makes the files that a plan's tasks need, and the orders that follow from it."""

from collections.abc import Collection, Iterator, Mapping
from graphlib import TopologicalSorter
from itertools import combinations

from plan_to_pr.core.plan import PlanContent, Task, Ticket

_WRITES = ("create", "modify", "delete")


def needs(task: Task) -> list[str]:
    return [path for path in (*task.modify, *task.delete, *task.uses) if path not in task.create]


def covers(paths: Collection[str], needed: str) -> bool:
    """Some languages import a folder."""
    return needed in paths or any(path.startswith(f"{needed}/") for path in paths)


def created_by(ticket: Ticket) -> list[str]:
    return [path for task in ticket.tasks for path in task.create]


def parents_first(plan: PlanContent) -> list[str]:
    """Raises CycleError."""
    graph = {t.id: [t.depends_on] if t.depends_on else [] for t in plan.tickets}
    return list(TopologicalSorter(graph).static_order())


def reachable(edges: Mapping[str, Collection[str]], start: str) -> set[str]:
    """`start` is among them only if it lies on a circle."""
    found: set[str] = set()
    waiting = [start]
    while waiting:
        fresh = set(edges.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return found


def makers_first(groups: list[list[Task]], present: Collection[str]) -> list[Task]:
    """One order for the tasks of several lists. Each list keeps its own where it can."""
    left = [list(group) for group in groups if group]
    ordered: list[Task] = []
    made: set[str] = set()

    def waits(task: Task) -> bool:
        others = [other for group in left for other in group if other is not task]
        coming = {path for other in others for path in other.create}
        lacking = (p for p in needs(task) if covers(coming, p) and not covers(made, p))
        strangers = [other for group in left if task not in group for other in group]
        return any(not covers(present, path) for path in lacking) or any(
            path in needs(other) for path in task.delete for other in strangers
        )

    while left:
        candidates = [group[0] for group in left] + [t for group in left for t in group[1:]]
        task = next((task for task in candidates if not waits(task)), candidates[0])
        ordered.append(task)
        made.update(task.create)
        left = [rest for group in left if (rest := [t for t in group if t is not task])]
    return ordered


def overlap_warnings(plan: PlanContent) -> Iterator[str]:
    lineage = {t.id: {t.id, *(a.id for a in plan.ancestors(t))} for t in plan.tickets}
    for first, second in combinations(plan.tickets, 2):
        if first.id in lineage[second.id] or second.id in lineage[first.id]:
            continue
        if shared := sorted(_files(first, *_WRITES) & _files(second, *_WRITES)):
            yield (
                f"{first.id} and {second.id} both change {', '.join(shared)} on separate "
                "branches, so their PRs may conflict."
            )
        for one, other in ((first, second), (second, first)):
            if gone := sorted(_files(one, "delete") & _files(other, "uses")):
                yield f"{one.id} deletes {', '.join(gone)}, which {other.id} still uses."


def _files(ticket: Ticket, *verbs: str) -> set[str]:
    lists = (pair for task in ticket.tasks for pair in task.files_by_verb())
    return {path for verb, paths in lists if verb in verbs for path in paths}
