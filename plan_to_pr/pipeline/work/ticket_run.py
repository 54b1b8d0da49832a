"""One ticket, from its branch to its draft PR."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from plan_to_pr.context.snapshot import Snapshot
from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.text import count, shorten
from plan_to_pr.gates.checked import Blocker
from plan_to_pr.gates.runner import GateRunner
from plan_to_pr.pipeline.checks.checking import Checking
from plan_to_pr.pipeline.checks.ticket_gates import TicketGates, needs_gates
from plan_to_pr.pipeline.checks.workbench import CheckFailed
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.publish.delivery import Delivery
from plan_to_pr.pipeline.standing import require_approval
from plan_to_pr.pipeline.ticketing import TicketDesk
from plan_to_pr.pipeline.work.discovery import discover, sibling_files
from plan_to_pr.pipeline.work.task_run import TaskRun, failure_of
from plan_to_pr.pipeline.work.ticket_branch import open_branch
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.branches import require_not_checked_out


@dataclass(frozen=True)
class TicketRunner:
    opened: OpenPlan
    desk: TicketDesk
    delivery: Delivery
    # Made on first use: a run with nothing to write needs no key.
    prompter: Callable[[], Prompter]
    checking: Checking
    accepted_task: str | None = None

    def run(self, ticket: Ticket) -> None:
        opened, progress = self.opened, self.opened.project.progress
        require_approval(opened.project, opened.folder, opened.plan)
        head = open_branch(opened, ticket, self.checking.base)
        record = opened.execution.tickets[ticket.id]
        progress.spent(ticket.id, record.spend)
        try:
            gates = self._build(ticket, head) if opened.execution.unfinished(ticket) else None
            if record.head and needs_gates(ticket, record):
                self._check_whole(ticket, gates or self.checking.workbench(ticket, record.head))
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

    def _build(self, ticket: Ticket, head: str) -> GateRunner:
        opened, project = self.opened, self.opened.project
        record = opened.execution.tickets[ticket.id]
        require_not_checked_out(project.repo, record.branch)
        gates = self.checking.workbench(ticket, head)
        self.desk.refresh(ticket)
        siblings = sibling_files(opened, ticket, head)
        tasks = opened.execution.unfinished(ticket)
        # A person's commit is at the tip, so it is taken before anything is added.
        for task in sorted(tasks, key=lambda task: task.id != self.accepted_task):
            require_approval(project, opened.folder, opened.plan)
            gates.announce_with(partial(self._announce, ticket.id, task.id))
            parent = record.head or head
            run = TaskRun(opened, ticket, task, gates, parent)
            if task.id == self.accepted_task:
                run.accept()
            else:
                discover(opened, self.prompter(), ticket, Snapshot(project.repo, parent, siblings))
                run.generate(self.prompter(), siblings)
            self.desk.refresh(ticket)
            opened.checkpoint(f"Finish {task.id}")
        return gates

    def _check_whole(self, ticket: Ticket, gates: GateRunner) -> None:
        opened, project = self.opened, self.opened.project
        record = opened.execution.tickets[ticket.id]
        gates.announce_with(partial(project.progress.step, ticket.id))
        whole = TicketGates(opened, ticket, gates, self.checking.base)
        checked = whole.check_head()
        if checked.blocker and (task := whole.amendable()):
            require_not_checked_out(project.repo, record.branch)
            parent = project.repo.parent(checked.parent) or record.base_commit
            siblings = sibling_files(opened, ticket, checked.parent)
            run = TaskRun(opened, ticket, task, gates, parent)
            checked = run.amend(self.prompter(), siblings, checked, whole.check)
        whole.record(checked)
        if checked.blocker:
            self._fail_unrepaired(ticket, checked.blocker)
        for verdict in checked.verdicts:
            if verdict.result in ("fail", "broken"):
                project.progress.warn(
                    f"{ticket.id}: {verdict.gate} {verdict.label()}: {verdict.detail}"
                )

    def _fail_unrepaired(self, ticket: Ticket, blocker: Blocker) -> NoReturn:
        opened = self.opened
        error = CheckFailed(
            f"{blocker.summary}. The last commit is a person's or is shared, so it is not amended.",
            blocker.next_step or "Commit a fix to the branch, then run the same command again.",
            blocker.log,
        )
        with opened.ledger.change_ticket(ticket.id) as record:
            record.failure = failure_of(error)
        # A PR that already shows this commit must not go on showing the earlier verdicts.
        shown = origin.known_tip(opened.project.repo, record.branch) == record.head
        if record.pull and record.head and (shown or not opened.plan.destination.push):
            self.delivery.deliver(ticket, record.head, self.desk.link(ticket.id))
        raise error

    def _announce(self, ticket_id: str, task_id: str, activity: str) -> None:
        self.opened.project.progress.step(ticket_id, f"{task_id}: {activity}")
