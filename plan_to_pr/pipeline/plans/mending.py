"""Mend a plan's slices, so that each ticket's branch holds all that its tasks need.

Nothing here judges the result: what cannot be mended is left for the plan check to name.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import TypeVar

from plan_to_pr.core.execution import Execution
from plan_to_pr.core.limits import MAX_TASKS_PER_TICKET
from plan_to_pr.core.plan import PlanContent, Ticket
from plan_to_pr.pipeline.plans.slices import covers, created_by, makers_first, needs, reachable

AnyPlan = TypeVar("AnyPlan", bound=PlanContent)

_MIGRATION = re.compile(
    r"(?i)(^|/)(migrations?|db/migrate|alembic/versions|db/changelog)/"
    r"(?!.*(__init__\.py|env\.py|\.(md|rst|txt|mako)|\.gitkeep)$)"
)
_NO_DATABASE = re.compile(r"(?i)(^|/)(docs?|tests?)/")


def mend(plan: AnyPlan, base: Collection[str], execution: Execution) -> tuple[AnyPlan, list[str]]:
    """A mended copy, and a sentence for each change. `base` holds the base branch's paths."""
    ids = [name.lower() for name in plan.ids()]
    parents = {ticket.depends_on for ticket in plan.tickets} - {None}
    if len(set(ids)) < len(ids) or not parents <= {ticket.id for ticket in plan.tickets}:
        return plan, []
    mended = plan.model_copy(deep=True)
    mender = _Mender(mended, base, execution)
    return (mended, mender.changes) if mender.run() else (plan, [])


class _Mender:
    def __init__(self, plan: PlanContent, base: Collection[str], execution: Execution) -> None:
        self._plan, self._base, self._execution = plan, base, execution
        records = execution.tickets.items()
        self._started = {name for name, record in records if record.has_commits}
        self._merged = {name for name, record in records if record.merged}
        # Parents that a merged ticket had no room for, each with that ticket.
        self._also_after: list[tuple[str, str]] = []
        self.changes: list[str] = []

    def run(self) -> bool:
        """False if the tickets have no order."""
        while circle := self._circle():
            self._merge(circle)
        if (order := self._order()) is None:
            return False
        needed = list(self._needs())
        for parent, child in self._also_after:
            reason = f"a part of {child} depended on {parent}"
            self._chain(self._plan.ticket(parent), self._plan.ticket(child), order, reason)
        for ticket, maker, path in needed:
            self._chain(maker, ticket, order, f"{ticket.id} needs {path}, which {maker.id} creates")
        unmerged = [ticket for ticket in order if ticket.id not in self._merged]
        for place, second in enumerate(unmerged):
            # Nearest first, so that a ticket is not moved once for each of the others.
            for first in reversed(unmerged[:place]):
                if clash := self._clash(first, second):
                    self._chain(first, second, order, clash)
        for ticket in order:
            self._mend_tasks(ticket)
        return True

    def _declared(self) -> dict[str, set[str]]:
        edges = {t.id: {t.depends_on} if t.depends_on else set() for t in self._plan.tickets}
        for parent, child in self._also_after:
            edges[child].add(parent)
        return edges

    def _needs(self) -> Iterator[tuple[Ticket, Ticket, str]]:
        """Each ticket that needs a file from another, with that other and the file."""
        declared = self._declared()
        above = {name: reachable(declared, name) for name in declared}
        made = {ticket.id: set(created_by(ticket)) for ticket in self._plan.tickets}
        for ticket in self._plan.tickets:
            tasks = self._execution.unfinished(ticket)
            for path in dict.fromkeys(path for task in tasks for path in needs(task)):
                if covers(made[ticket.id], path) or covers(self._base, path):
                    continue
                if makers := [t for t in self._plan.tickets if covers(made[t.id], path)]:
                    # An ancestor serves best, and a descendant worst.
                    far = [(t.id not in above[ticket.id], ticket.id in above[t.id]) for t in makers]
                    yield ticket, makers[far.index(min(far))], path

    def _edges(self, declared: bool) -> dict[str, set[str]]:
        edges = self._declared() if declared else {t.id: set() for t in self._plan.tickets}
        for ticket, maker, _ in self._needs():
            edges[ticket.id].add(maker.id)
        return edges

    def _circle(self) -> list[Ticket]:
        """Tickets that need each other. A circle of `depends_on` alone is a slip, not a need."""
        declared = self._declared()
        edges = self._edges(not any(name in reachable(declared, name) for name in declared))
        reach = {name: reachable(edges, name) for name in edges}
        for name in edges:
            circle = [t for t in self._plan.tickets if t.id in reach[name] and name in reach[t.id]]
            fits = sum(len(ticket.tasks) for ticket in circle) <= MAX_TASKS_PER_TICKET
            if len(circle) > 1 and fits and self._started.isdisjoint(t.id for t in circle):
                return circle
        return []

    def _merge(self, circle: list[Ticket]) -> None:
        kept, names = circle[0], [ticket.id for ticket in circle]
        outside = [t.depends_on for t in circle if t.depends_on and t.depends_on not in names]
        self._also_after += [(parent, kept.id) for parent in outside[1:]]
        self._also_after = [
            (kept.id if first in names else first, kept.id if second in names else second)
            for first, second in self._also_after
            if first not in names or second not in names
        ]
        kept.depends_on = outside[0] if outside else None
        kept.title = "; ".join(dict.fromkeys(ticket.title for ticket in circle))
        kept.description = "\n\n".join(t.description for t in circle if t.description)
        criteria = (line for ticket in circle for line in ticket.acceptance_criteria)
        kept.acceptance_criteria = list(dict.fromkeys(criteria))
        kept.tasks = makers_first([ticket.tasks for ticket in circle], self._base)
        self._plan.tickets = [t for t in self._plan.tickets if t.id not in names[1:]]
        for ticket in self._plan.tickets:
            if ticket.depends_on in names:
                ticket.depends_on = kept.id
        self.changes.append(
            f"Merged {', '.join(names[1:])} into {kept.id}: they need each other's files. "
            f"Its tasks run as {', '.join(task.id for task in kept.tasks)}."
        )

    def _order(self) -> list[Ticket] | None:
        """What is needed comes first. Started tickets lead, since their parents cannot change."""
        edges, done = self._edges(declared=True), dict[str, Ticket]()
        left = sorted(self._plan.tickets, key=lambda ticket: ticket.id not in self._started)
        while ready := [t for t in left if t.id not in done and edges[t.id] <= done.keys()]:
            done[ready[0].id] = ready[0]
        return list(done.values()) if len(done) == len(left) else None

    def _clash(self, first: Ticket, second: Ticket) -> str | None:
        ours, theirs = ([p for p in created_by(t) if p not in self._base] for t in (first, second))
        if shared := [path for path in ours if path in theirs]:
            return f"{first.id} and {second.id} both create {shared[0]}"
        if all(any(map(_is_migration, paths)) for paths in (ours, theirs)):
            return f"{first.id} and {second.id} each add a database migration"
        return None

    def _chain(self, first: Ticket, second: Ticket, order: list[Ticket], reason: str) -> None:
        """Put both, and their ancestors, in one line. No ticket loses an ancestor by it."""
        both = (first, second)
        members = {t.id for end in both for t in (end, *self._plan.ancestors(end))}
        line = [ticket for ticket in order if ticket.id in members]
        moves = [(a, b) for a, b in pairwise(line) if b.depends_on != a.id]
        if any(child.id in self._started for _, child in moves):
            return
        for parent, child in moves:
            was = f", not {child.depends_on}" if child.depends_on else ""
            self.changes.append(f"{child.id} now depends on {parent.id}{was}: {reason}.")
            child.depends_on = parent.id

    def _mend_tasks(self, ticket: Ticket) -> None:
        left = self._execution.unfinished(ticket)
        finished = [task for task in ticket.tasks if task not in left]
        present = set(self._base)
        earlier = [task for above in reversed(self._plan.ancestors(ticket)) for task in above.tasks]
        for task in [*earlier, *finished]:
            present.update(task.create)
            present.difference_update(task.delete)
        if (ordered := makers_first([left], present)) != left:
            ticket.tasks = [*finished, *ordered]
            self.changes.append(
                f"The tasks of {ticket.id} now run as {', '.join(t.id for t in ticket.tasks)}, "
                "so that each file is made before it is used."
            )
        for task in ordered:
            for path in [p for p in task.create if p in present and task.written.count(p) == 1]:
                task.create.remove(path)
                task.modify.append(path)
                self.changes.append(f"{task.id} now modifies {path}, which exists by then.")
            present.update(task.create)
            present.difference_update(task.delete)


def _is_migration(path: str) -> bool:
    return _MIGRATION.search(path) is not None and not _NO_DATABASE.search(path)
