"""One task: generate, apply, run the gates, repair, commit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from plan_to_pr.context.snapshot import Sibling
from plan_to_pr.core.errors import UnusableReply, UsageError, WorkFailed
from plan_to_pr.core.execution import Failure, NoChange, TaskRecord, TicketRecord
from plan_to_pr.core.plan import Task, Ticket
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import count, one_line, shorten
from plan_to_pr.gates.change import Change, Intent
from plan_to_pr.gates.checked import Blocker, Checked
from plan_to_pr.gates.runner import GateRunner
from plan_to_pr.pipeline.checks.workbench import CheckFailed
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.reconcile import TASK_TRAILER
from plan_to_pr.pipeline.standing import require_approval
from plan_to_pr.pipeline.work.coding import Coder
from plan_to_pr.pipeline.work.commit_message import commit_message, with_trailers
from plan_to_pr.pipeline.work.draft import Draft
from plan_to_pr.workspace.branches import move_branch
from plan_to_pr.workspace.detect import Commands

_MOST_REPAIRS = 2
_LONGEST_DIFF = 40_000


class StillFailing(CheckFailed):
    """The replies are at fault, so the next run asks afresh."""

    def __init__(self, blocker: Blocker, ending: str) -> None:
        super().__init__(f"{blocker.summary} {ending}", "", blocker.log)


@dataclass(frozen=True)
class TaskRun:
    opened: OpenPlan
    ticket: Ticket
    task: Task
    gates: GateRunner
    parent: str

    @property
    def _record(self) -> TicketRecord:
        return self.opened.execution.tickets[self.ticket.id]

    @property
    def commands(self) -> Commands:
        """Those of the innermost project that holds all of the task's files."""
        suites = [s for s in self.gates.suites if all(map(s.holds, self.task.written))]
        return suites[-1 if self.task.written else 0].commands

    def generate(self, prompter: Prompter, siblings: Mapping[str, Sibling]) -> None:
        """A `WorkFailed` is recorded before it is raised."""
        self.gates.worktree.reset(self.parent)
        draft = self._draft(self.parent)
        coder = Coder(self.opened, prompter, self.ticket, draft, siblings, self.commands)
        # The ticket needs the whole suite anyway, so its last task's run serves for both.
        is_last = self.opened.execution.unfinished(self.ticket) == [self.task]
        try:
            self._require_approval()
            self.gates.announce("writing code")
            if (reason := coder.write()) is not None:
                self._record_no_change(reason)
                return
            check = partial(self._check, draft, is_last)
            checked = self._repair(coder, check(), check)
        except WorkFailed as error:
            self._record_failure(error, draft.tree)
            raise
        self._commit(checked, TaskRecord(claimed_tests=draft.claimed_tests, dropped=draft.dropped))

    def amend(
        self,
        prompter: Prompter,
        siblings: Mapping[str, Sibling],
        failed: Checked,
        check_ticket: Callable[[str, str, Mapping[int, list[str]]], Checked],
    ) -> Checked:
        """Repair what the ticket's gates found, in this task's commit. Gives their new verdicts."""
        done, head = self._record.task(self.task.id), failed.parent
        self.gates.worktree.reset(self.parent, failed.tree)
        draft = self._draft(head)
        draft.dropped = list(done.dropped)
        draft.wanted = self.opened.project.repo.changed_paths(self._record.base_commit, head)
        coder = Coder(self.opened, prompter, self.ticket, draft, siblings, self.commands, "ticket")
        checked = failed

        def check_again() -> Checked:
            nonlocal checked
            checked = self._check(draft, whole=True)
            if checked.blocker:
                return checked
            return check_ticket(self.parent, checked.tree, draft.claimed_tests)

        try:
            whole = self._repair(coder, failed, check_again)
        except WorkFailed as error:
            self._record_failure(error, draft.tree)
            raise
        claims = done.claimed_tests | draft.claimed_tests
        amended = TaskRecord(commit=head, amended_tree=failed.tree, claimed_tests=claims)
        amended.dropped = draft.dropped
        self._commit(checked, amended)
        return whole

    def accept(self) -> None:
        """Take the commits that a person has put on the branch as this task."""
        repo, record = self.opened.project.repo, self._record
        commits = repo.commits(self.parent, since=record.base_commit)
        if not commits or TASK_TRAILER in commits[-1].trailers:
            raise UsageError(
                f"{record.branch} does not end in a commit of yours to take as {self.task.id}.",
                f"Run `git switch {record.branch}`, commit your change, switch away, "
                "and run the same command again.",
            )
        ours = [commit.sha for commit in commits if TASK_TRAILER in commit.trailers]
        since, checked = [record.base_commit, *ours][-1], Checked(self.parent, commits[-1].tree)
        intent = replace(Intent.of(self.opened.plan, self.ticket, self.task), planned=None)
        self.gates.check_commit(checked, Change.between(repo, since, checked.tree, intent))
        if blocker := checked.blocker:
            error = CheckFailed(
                f"On your commit, {blocker.summary}.",
                blocker.next_step or "Mend it on the branch, then run the same command again.",
                blocker.log,
            )
            self._record_failure(error, checked.tree)
            raise error
        # A marker commit, since adding a trailer to theirs would rewrite it.
        checked.message = self._message(f"Written by a person, up to {self.parent[:12]}.")
        self._commit(checked, TaskRecord(by_person=True), since)

    def _require_approval(self) -> None:
        """Model calls and checks take minutes, in which the approval can be withdrawn."""
        require_approval(self.opened.project, self.opened.folder, self.opened.plan)

    def _draft(self, commit: str) -> Draft:
        gates, tree = self.gates, self.opened.project.repo.tree_id(commit)
        start = self._record.base_commit
        return Draft(self.task, gates.worktree, self.parent, start, gates.keeper, tree)

    def _check(self, draft: Draft, whole: bool) -> Checked:
        self._require_approval()
        checked = Checked(self.parent, draft.tree, self._message(self.task.description))
        checked.verdicts.append(draft.lost_code_verdict())
        intent = Intent.of(self.opened.plan, self.ticket, self.task)
        self.gates.check_change(checked, replace(intent, dropped=draft.dropped), whole)
        draft.tree = checked.tree
        return checked

    def _repair(self, coder: Coder, checked: Checked, check: Callable[[], Checked]) -> Checked:
        repairs = 0
        while blocker := checked.blocker:
            if blocker.next_step:
                raise CheckFailed(f"{blocker.summary}.", blocker.next_step, blocker.log)
            if repairs == _MOST_REPAIRS:
                raise StillFailing(blocker, f"after {count(repairs, 'repair')}.")
            repairs += 1
            self._require_approval()
            self.gates.announce(f"{blocker.summary}; repair {repairs} of {_MOST_REPAIRS}")
            try:
                declined = coder.write(blocker)
            except UnusableReply as error:
                raise StillFailing(blocker, f"and no repair came. {error.message}") from None
            if declined is not None:
                said = shorten(one_line(declined), 500)
                raise StillFailing(blocker, f"and the model would change nothing: {said}")
            checked = check()
        if checked.tree == self.opened.project.repo.tree_id(self.parent):
            raise UnusableReply("Once repaired and formatted, the reply changes nothing.")
        return checked

    def _message(self, body: str) -> str:
        template = self.opened.project.config.commit_subject
        return commit_message(template, self.opened.plan.id, self.ticket, self.task, body)

    def _commit(self, checked: Checked, evidence: TaskRecord, since: str | None = None) -> None:
        repo, ledger, record = self.opened.project.repo, self.opened.ledger, self._record
        before = record.task(self.task.id)
        evidence.attempt, evidence.hint = before.attempt, before.hint
        evidence.checked_tree, evidence.verdicts = checked.tree, checked.verdicts
        evidence.files = repo.changed_paths(since or self.parent, checked.tree)
        # Evidence first: after a kill, the commit is found by its trailer, but verdicts are not.
        with ledger.change_ticket(self.ticket.id):
            record.tasks[self.task.id] = evidence
        message = with_trailers(checked.message, self.opened.plan.id, self.task.id)
        commit = repo.store_commit(checked.tree, [self.parent], message)
        move_branch(repo, record.branch, commit, evidence.commit or self.parent)
        with ledger.change_ticket(self.ticket.id):
            evidence.commit, record.head, record.failure = commit, commit, None
        self.gates.announce(f"committed {commit[:7]}")

    def _record_no_change(self, reason: str) -> None:
        reason = shorten(one_line(redact(reason)), 500)
        with self.opened.ledger.change_task(self.ticket.id, self.task.id) as task:
            task.no_change = NoChange(reason=reason, task_content=self.task.fingerprint())
            self._record.failure = None
        self.opened.project.progress.warn(f"{self.task.id} changes nothing: {reason}")

    def _record_failure(self, error: WorkFailed, tree: str) -> None:
        diff = self.opened.project.repo.diff(self.parent, tree)
        with self.opened.ledger.change_task(self.ticket.id, self.task.id) as task:
            # A missing tool or a crashed model is no reason to buy good replies again.
            task.attempt += isinstance(error, UnusableReply | StillFailing)
            self._record.failure = failure_of(error, self.task.id, diff)


def failure_of(error: WorkFailed, task_id: str | None = None, diff: str = "") -> Failure:
    return Failure(
        task=task_id,
        reason=redact(error.message),
        next_step=error.next_step,
        log=error.log if isinstance(error, CheckFailed) else "",
        diff=shorten(redact(diff), _LONGEST_DIFF),
    )
