"""What the tickets of one run share in order to be checked."""

from dataclasses import dataclass
from functools import partial

from plan_to_pr.core.errors import UsageError, WorkFailed
from plan_to_pr.core.evidence import Evidence, Verdict
from plan_to_pr.core.plan import Ticket
from plan_to_pr.gates.keeper import Gatekeeper
from plan_to_pr.gates.runner import GateRunner
from plan_to_pr.pipeline.checks.baseline import Baselines
from plan_to_pr.pipeline.checks.ticket_gates import TicketGates
from plan_to_pr.pipeline.checks.workbench import prepare_suites
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.work.task_run import failure_of
from plan_to_pr.workspace.detect import resolve_projects
from plan_to_pr.workspace.worktree import worktree_path


@dataclass(frozen=True)
class Checking:
    opened: OpenPlan
    # The base branch's commit.
    base: str
    baselines: Baselines

    @classmethod
    def open(cls, opened: OpenPlan, base: str) -> "Checking":
        project = opened.project
        keeper = Gatekeeper.open(project.repo.root, project.config.gates)
        projects = resolve_projects(project.config.checks, project.repo, base)
        return cls(opened, base, Baselines(project, opened.plan.id, keeper, projects))

    def require_usable_base(self, ticket: Ticket) -> None:
        """So that a suite that cannot start costs no model call."""
        commit, paths = self._own_base(ticket), [p for task in ticket.tasks for p in task.written]
        for folder in self.baselines.projects:
            if not folder or any(path.startswith(f"{folder}/") for path in paths):
                self.baselines.of(commit, folder)

    def workbench(self, ticket: Ticket, head: str, new_base: str | None = None) -> GateRunner:
        """A `WorkFailed` is recorded before it is raised. `new_base` is where a restack leads."""
        project, baselines = self.opened.project, self.baselines
        commit = new_base or self._own_base(ticket)
        path = worktree_path(project.repo, self.opened.plan.id, ticket.id)
        announce = partial(project.progress.step, ticket.id)
        try:
            suites = prepare_suites(project, path, head, baselines.projects, announce)
        except WorkFailed as error:
            with self.opened.ledger.change_ticket(ticket.id) as record:
                record.failure = failure_of(error)
            raise
        gates = GateRunner(
            suites[0].shell.worktree,
            suites,
            baselines.keeper,
            lambda suite: baselines.of(commit, suite.shell.folder),
        )
        gates.install_new_dependencies(commit, head)
        return gates

    def record_verdicts(self, ticket: Ticket) -> None:
        """For a merged ticket, which closes once it has them. Nothing is left to block."""
        record = self.opened.execution.tickets[ticket.id]
        if record.has_verdicts or not record.head:
            return
        if head := self.opened.project.repo.resolve(record.head):
            progress = self.opened.project.progress
            try:
                whole = TicketGates(self.opened, ticket, self.workbench(ticket, head), self.base)
                whole.record(whole.check_head())
            except (WorkFailed, UsageError) as error:
                progress.warn(f"{ticket.id} has merged, but stays open: {error.message}")
            outcome = "merged, and checked" if record.has_verdicts else "merged, and unchecked"
            progress.finish(ticket.id, outcome, ok=record.has_verdicts)
            return
        gone = Verdict(gate="test", result="uncertain", detail="its commits are not in this clone")
        with self.opened.ledger.change():
            record.evidence = Evidence(head=record.head, tree="", criteria=[], verdicts=[gone])

    def _own_base(self, ticket: Ticket) -> str:
        """The commit of the base branch that the ticket builds on, through any parents."""
        records = self.opened.execution.tickets
        for owner in (ticket, *self.opened.plan.ancestors(ticket)):
            record = records.get(owner.id)
            if record is None or (record.merged and owner is not ticket):
                continue
            # One that failed before its first commit starts over.
            if record.has_commits or not record.failure:
                if record.base_commit == self.base:
                    break
                start = record.head if record.head and not record.merged else record.base_commit
                return self.opened.project.repo.merge_base(self.base, start) or self.base
        return self.base
