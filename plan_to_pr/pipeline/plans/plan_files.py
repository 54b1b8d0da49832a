"""Is each file that a task names on its ticket's branch, or free to be created there?"""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from plan_to_pr.core.execution import Execution
from plan_to_pr.core.paths import file_name, path_problem, write_problem
from plan_to_pr.core.plan import PlanContent, Task, Ticket
from plan_to_pr.pipeline.plans.slices import covers, needs, parents_first
from plan_to_pr.workspace.repository import Repository


@dataclass
class _Branch:
    """Its paths at one point of the plan, kept so that no question scans them all."""

    files: set[str]
    # How many files lie under each folder.
    folders: Counter[str]
    # By the path in lower case.
    spellings: dict[str, str]

    @classmethod
    def of(cls, paths: Iterable[str]) -> "_Branch":
        branch = cls(set(), Counter(), {})
        for path in paths:
            branch.add(path)
        return branch

    def copy(self) -> "_Branch":
        return _Branch(self.files.copy(), self.folders.copy(), self.spellings.copy())

    def add(self, path: str) -> None:
        if path not in self.files:
            self.files.add(path)
            self.spellings[path.lower()] = path
            for folder in _folders_of(path):
                self.folders[folder] += 1

    def remove(self, path: str) -> None:
        if path in self.files:
            self.files.remove(path)
            self.spellings.pop(path.lower(), None)
            self.folders.subtract(_folders_of(path))

    def in_the_way(self, path: str) -> str | None:
        if self.folders[path]:
            return "it is a folder; name the files in it"
        if (twin := self.spellings.get(path.lower(), path)) != path:
            return f"{twin} differs only in letter case; change that file, or take another name"
        files = (folder for folder in _folders_of(path) if folder in self.files)
        return next((f"{file} is a file, not a folder" for file in files), None)


def file_problems(
    plan: PlanContent, repo: Repository, base: str, execution: Execution
) -> Iterator[str]:
    start, after = _Branch.of(repo.tree(base)), dict[str, _Branch]()
    for ticket in map(plan.ticket, parents_first(plan)):
        record = execution.tickets.get(ticket.id)
        if not (record and record.head and record.has_commits):
            branch = after.get(ticket.depends_on or "", start).copy()
        else:
            branch = start.copy() if record.merged else _Branch.of(repo.tree(record.head))
        for task in execution.unfinished(ticket):
            yield from _path_problems(task)
            for path in dict.fromkeys(needs(task)):
                # Some languages import a folder.
                found = path in branch.files or (branch.folders[path] and path not in task.written)
                if not found and not _forbidden(task, path):
                    why = _why_absent(plan, execution, ticket, task, path, branch.files)
                    yield f"{task.id} needs {path}, which {why}"
            yield from _carry_out(task, branch)
        after[ticket.id] = branch


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _forbidden(task: Task, path: str) -> str | None:
    return write_problem(path) if path in task.written else path_problem(path)


def _path_problems(task: Task) -> Iterator[str]:
    for path, times in Counter(task.written).items():
        if times > 1:
            yield f"{task.id} lists {path} more than once"
    for path in dict.fromkeys([*task.written, *task.uses]):
        if problem := _forbidden(task, path):
            yield f"{task.id}: {path} {problem}"


def _carry_out(task: Task, branch: _Branch) -> Iterator[str]:
    for path in task.delete:
        branch.remove(path)
    for path in task.create:
        if path not in branch.files and not _forbidden(task, path):
            if obstacle := branch.in_the_way(path):
                yield f"{task.id} cannot create {path}: {obstacle}"
            branch.add(path)


def _why_absent(
    plan: PlanContent, execution: Execution, ticket: Ticket, task: Task, path: str, files: set[str]
) -> str:
    earlier = [other for above in plan.ancestors(ticket) for other in above.tasks]
    for other in [*earlier, *ticket.tasks[: ticket.tasks.index(task)]]:
        if path in other.delete:
            return f"{other.id} has deleted by then"
    for owner, maker in plan.tasks():
        if path in maker.create:
            return _advice(execution, ticket, task, owner, maker)
    namesakes = [p for p in files if file_name(p).lower() == file_name(path).lower()]
    nearest = difflib.get_close_matches(path, namesakes or sorted(files)[:5000], 1, 0.4)
    return "does not exist" + "".join(f" (did you mean {near}?)" for near in nearest)


def _advice(execution: Execution, ticket: Ticket, task: Task, owner: Ticket, maker: Task) -> str:
    """For a file that `maker`, a task of `owner`, creates. It must be advice that can be taken."""
    if any(covers(task.create, path) for path in needs(maker)):
        return f"{maker.id} creates, and that needs a file of {task.id}; make them one task"
    if owner is ticket:
        return f"is not there at that point; {maker.id} creates it"
    if maker not in execution.unfinished(owner) and execution.tickets[owner.id].merged:
        if not _is_started(execution, ticket):
            return f"is not on the base, though {owner.id} has merged; create it, or do without"
        return f"{owner.id} merged after {ticket.id} started; move {task.id} to a new ticket"
    if _is_started(execution, ticket):
        return (
            f"only {maker.id} creates, on another branch; {ticket.id} is started and keeps its "
            f"parent, so move {task.id} to a new ticket that depends on {owner.id}"
        )
    return (
        f"only {maker.id} creates, on another branch; put both in one ticket, "
        f"or make {ticket.id} depend on {owner.id}"
    )


def _is_started(execution: Execution, ticket: Ticket) -> bool:
    record = execution.tickets.get(ticket.id)
    return record is not None and record.has_commits
