"""One ticket, from its branch to its draft PR."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from plan_to_pr.context.snapshot import Snapshot
from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.text import count, shorten
from plan_to_pr.gates.runner import GateRunner
from plan_to_pr.pipeline.approval import require_approval
from plan_to_pr.pipeline.delivery import Delivery
from plan_to_pr.pipeline.discovery import discover, sibling_files
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.task_run import TaskRun, failure_of
from plan_to_pr.pipeline.ticket_branch import open_branch
from plan_to_pr.pipeline.ticketing import TicketDesk
from plan_to_pr.pipeline.workbench import prepare_workbench
from plan_to_pr.workspace.branches import require_not_checked_out
from plan_to_pr.workspace.detect import Commands
from plan_to_pr.workspace.worktree import worktree_path


@dataclass(frozen=True)
class TicketRunner:
    opened: OpenPlan
    desk: TicketDesk
    delivery: Delivery
    # Made on first use: a run with nothing to write needs no key.
    prompter: Callable[[], Prompter]
    commands: Commands
    base: str
    accepted_task: str | None = None

    def run(self, ticket: Ticket) -> None:
        opened, progress = self.opened, self.opened.project.progress
        require_approval(opened.project, opened.folder, opened.plan)
        head = open_branch(opened, ticket, self.base)
        record = opened.execution.tickets[ticket.id]
        progress.spent(ticket.id, record.spend)
        try:
            if opened.execution.unfinished(ticket):
                self._build(ticket, head)
        except WorkFailed as error:
            self.desk.refresh(ticket)
            opened.share(f"Record the failure of {ticket.id}")
            cause = shorten(error.message.partition("\n")[0], 160)
            progress.finish(ticket.id, f"failed: {cause}", ok=False)
            raise
        if record.head and record.has_commits:
            self.delivery.deliver(ticket, record.head, self.desk.link(ticket.id))
        self.desk.refresh(ticket)
        opened.share(f"Deliver {ticket.id}")
        commits = count(sum(bool(task.commit) for task in record.tasks.values()), "commit")
        outcome = f"draft PR with {commits}" if record.has_commits else "nothing changed, so no PR"
        progress.finish(ticket.id, outcome, ok=True)

    def _build(self, ticket: Ticket, head: str) -> None:
        opened, project = self.opened, self.opened.project
        record = opened.execution.tickets[ticket.id]
        require_not_checked_out(project.repo, record.branch)
        gates = self._workbench(ticket, head)
        self.desk.refresh(ticket)
        siblings = sibling_files(opened, ticket, head)
        tasks = opened.execution.unfinished(ticket)
        # A person's commit is at the tip, so it is taken before anything is added.
        for task in sorted(tasks, key=lambda task: task.id != self.accepted_task):
            require_approval(project, opened.folder, opened.plan)
            announce = partial(self._announce, ticket.id, task.id)
            parent = record.head or head
            run = TaskRun(opened, ticket, task, replace(gates, announce=announce), parent)
            if task.id == self.accepted_task:
                run.accept()
            else:
                discover(opened, self.prompter(), ticket, Snapshot(project.repo, parent, siblings))
                run.generate(self.prompter(), siblings)
            self.desk.refresh(ticket)
            opened.checkpoint(f"Finish {task.id}")

    def _workbench(self, ticket: Ticket, head: str) -> GateRunner:
        project = self.opened.project
        path = worktree_path(project.repo, self.opened.plan.id, ticket.id)
        announce = partial(project.progress.step, ticket.id)
        try:
            return prepare_workbench(project, path, head, self.commands, announce)
        except WorkFailed as error:
            with self.opened.ledger.change_ticket(ticket.id) as record:
                record.failure = failure_of(error)
            raise

    def _announce(self, ticket_id: str, task_id: str, activity: str) -> None:
        self.opened.project.progress.step(ticket_id, f"{task_id}: {activity}")
