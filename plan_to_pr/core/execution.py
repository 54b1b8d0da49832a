"""execution.json: a plan's progress. Changing a field here needs a version and a migration."""

from typing import Literal

from pydantic import BaseModel, Field

from plan_to_pr.core.evidence import Evidence, Verdict
from plan_to_pr.core.plan import Discovery, Task, Ticket
from plan_to_pr.core.records import Place, Plan, Published, TicketState
from plan_to_pr.core.review import Review
from plan_to_pr.core.spend import Spend


class Failure(BaseModel):
    task: str | None = None
    reason: str
    next_step: str = ""
    log: str = ""
    diff: str = ""


class NoChange(BaseModel):
    reason: str
    task_content: str


class Strikes(BaseModel):
    """How many batches have failed on the same piece of work."""

    work: str
    batches: int


class TaskRecord(BaseModel):
    attempt: int = 1
    hint: str = ""
    commit: str | None = None
    no_change: NoChange | None = None
    by_person: bool = False
    files: list[str] = []
    checked_tree: str | None = None
    # The tree of the commit that a repair of the whole ticket replaced.
    amended_tree: str | None = None
    verdicts: list[Verdict] = []
    claimed_tests: dict[int, list[str]] = {}
    dropped: list[str] = []


class TicketRecord(BaseModel):
    branch: str
    base_commit: str
    depends_on: str | None = None
    head: str | None = None
    merged: bool = False
    discovered_for: str | None = None
    discovery: Discovery = Discovery()
    tasks: dict[str, TaskRecord] = {}
    evidence: Evidence | None = None
    failure: Failure | None = None
    pull: Published | None = None
    spend: Spend = Spend()
    strikes: Strikes | None = None
    review: Review = Field(default_factory=Review)

    def task(self, task_id: str) -> TaskRecord:
        return self.tasks.get(task_id) or TaskRecord()

    def is_finished(self, task: Task) -> bool:
        record = self.task(task.id)
        unchanged = record.no_change and record.no_change.task_content == task.fingerprint()
        return bool(record.commit or unchanged)

    @property
    def has_commits(self) -> bool:
        return self.head not in (None, self.base_commit)

    @property
    def has_verdicts(self) -> bool:
        """For every commit on the branch: evidence is recorded only once they all have some."""
        return self.evidence is not None and self.evidence.head == self.head

    def checked_trees(self) -> set[str]:
        """Those of the commits whose change a task's gates have passed."""
        ours = (task for task in self.tasks.values() if not task.by_person)
        trees = {tree for task in ours for tree in (task.checked_tree, task.amended_tree) if tree}
        return trees | set(self.review.rebased_trees)


class Conflict(BaseModel):
    tickets: list[str]
    paths: list[str]


class MergeCheck(BaseModel):
    """Whether the tickets' branches merge with each other."""

    result: Literal["clean", "conflicts", "unchecked"]
    conflicts: list[Conflict] = []


class Execution(BaseModel):
    """execution.json"""

    version: Literal[1] = 1
    spend: Spend = Spend()
    forge: Place | None = None
    tickets: dict[str, TicketRecord] = {}
    merge_check: MergeCheck | None = None

    def unfinished(self, ticket: Ticket) -> list[Task]:
        record = self.tickets.get(ticket.id)
        return [task for task in ticket.tasks if not (record and record.is_finished(task))]

    def expected_calls(self, ticket: Ticket) -> int:
        """When nothing fails and no file is asked for."""
        record, tasks = self.tickets.get(ticket.id), len(self.unfinished(ticket))
        discovered = record is not None and record.discovered_for == ticket.fingerprint()
        return tasks + (tasks > 0 and not discovered and not ticket.names_its_files)

    def closed_under(self, plan: Plan, ticket: Ticket) -> str | None:
        """The ticket whose PR, closed unmerged, ends the work on this one: itself or a parent."""
        own = self.tickets.get(ticket.id)
        for other in (ticket, *([] if own and own.pull else plan.ancestors(ticket))):
            record = self.tickets.get(other.id)
            if record and record.review.closed and not record.merged:
                return other.id
        return None

    def state_of(self, ticket: Ticket) -> TicketState:
        record = self.tickets.get(ticket.id)
        if record is None:
            return "to do"
        if record.merged:
            return "done" if record.has_verdicts else "in review"
        if record.review.closed:
            return "dropped"
        if self.unfinished(ticket):
            return "failed" if record.failure else "in progress"
        if not record.has_commits:
            return "done"
        if record.failure:
            return "failed"
        return "in review" if record.pull else "in progress"
