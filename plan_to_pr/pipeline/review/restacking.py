"""Keep a ticket's branch on top of its parent's, and on the base once the parent has merged."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.execution import TicketRecord
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.services import PullStatus
from plan_to_pr.core.text import one_line, shorten
from plan_to_pr.pipeline.checks.checking import Checking
from plan_to_pr.pipeline.checks.ticket_gates import TicketGates
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.pages.replies import stuck_note
from plan_to_pr.pipeline.publish.delivery import push_branch
from plan_to_pr.pipeline.reconcile import PLAN_TRAILER, read_branch
from plan_to_pr.pipeline.review.pull_desk import PullDesk
from plan_to_pr.pipeline.standing import require_approval
from plan_to_pr.pipeline.work.commit_message import subject_for
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.branches import move_branch, require_not_checked_out
from plan_to_pr.workspace.restack import ConflictError, Restacked, restack


@dataclass(frozen=True)
class Restacking:
    opened: OpenPlan
    ticket: Ticket
    checking: Checking
    pulls: PullDesk | None
    tell: Callable[[str], None]

    @property
    def _record(self) -> TicketRecord:
        return self.opened.execution.tickets[self.ticket.id]

    @property
    def _ancestors(self) -> list[TicketRecord]:
        """Those with commits, the parent first."""
        records = self.opened.execution.tickets
        found = (records.get(ticket.id) for ticket in self.opened.plan.ancestors(self.ticket))
        return [record for record in found if record and record.has_commits]

    @property
    def _parent(self) -> TicketRecord | None:
        return next((record for record in self._ancestors if not record.merged), None)

    @property
    def _target(self) -> str:
        return self._parent.branch if self._parent else self.opened.plan.base

    def retarget(self, status: PullStatus) -> None:
        """Even if the restack then fails: a merge into a merged branch would go nowhere."""
        if self.pulls and any(r.merged and r.branch == status.target for r in self._ancestors):
            self.pulls.retarget(self.ticket, self._target)
            self.tell(f"its PR now targets {self._target}")

    def restack(self) -> None:
        """Raises `WorkFailed` with the branch as it was."""
        repo, record = self.opened.project.repo, self._record
        if not (self._ancestors and record.head):
            return
        head, onto = record.head, self._parent.head if self._parent else self.checking.base
        if onto is None or not self._parent_is_ready():
            return
        if onto != record.base_commit:
            self._take_up_merges(head, onto)
        if not self._is_behind(head, onto):
            return
        require_not_checked_out(repo, record.branch)
        self.opened.project.progress.step(self.ticket.id, f"restacking on {self._target}")
        template = self.opened.project.config.commit_subject
        subject = subject_for(template, self.ticket, self.ticket.id, f"Merge {self._target}")
        try:
            moved = restack(repo, head, record.base_commit, onto, f"{subject}\n", PLAN_TRAILER)
        except ConflictError as conflict:
            paths = shorten(one_line(", ".join(conflict.paths)), 500)
            self._stuck(onto, f"it conflicts with {self._target} in {paths}")
        self._publish(head, self._checked(moved, onto))
        self.tell(f"restacked on {self._target}")

    def _parent_is_ready(self) -> bool:
        """What the parent has not pushed must not go out through its child."""
        parent, repo = self._parent, self.opened.project.repo
        if parent is None or not self.opened.plan.destination.push:
            return True
        return parent.head == origin.known_tip(repo, parent.branch)

    def _take_up_merges(self, head: str, onto: str) -> None:
        """What a person has merged into the branch is not part of the ticket's own changes."""
        repo, record = self.opened.project.repo, self._record
        base, stuck = record.base_commit, record.review.stuck_before
        if stuck and repo.is_ancestor(stuck, head):
            base, stuck = stuck, None
        for ancestor in self._ancestors:
            shared = ancestor.head and repo.merge_base(head, ancestor.head)
            if shared and shared != head and repo.is_ancestor(base, shared):
                base = shared
        # Unless the parent has taken commits back, which this branch has to lose as well.
        if onto != head and repo.is_ancestor(onto, head) and not repo.is_ancestor(onto, base):
            base, stuck = onto, None
        with self.opened.ledger.change():
            if base != record.base_commit:
                record.base_commit, record.evidence = base, None
            record.review.stuck_before = stuck

    def _is_behind(self, head: str, onto: str) -> bool:
        repo, base = self.opened.project.repo, self._record.base_commit
        if base == onto or repo.is_ancestor(head, onto):
            return False
        if self._parent or not repo.is_ancestor(base, onto):
            return True
        # It is on the base already, and only a parent's last commits are worth moving it for.
        heads = filter(None, (record.head for record in self._ancestors))
        return any(repo.is_ancestor(h, onto) and not repo.is_ancestor(h, head) for h in heads)

    def _checked(self, moved: Restacked, onto: str) -> TicketRecord:
        """The record as it will be, with evidence from the new head."""
        opened, repo, record = self.opened, self.opened.project.repo, self._record
        trial = record.model_copy(deep=True, update={"base_commit": onto, "failure": None})
        read_branch(repo, opened.plan, self.ticket, trial, moved.head)
        checked_trees = record.checked_trees()
        for old, new in moved.rewritten.items():
            if repo.tree_id(old) in checked_trees:
                trial.review.rebased_trees.append(repo.tree_id(new))
        new_base = repo.merge_base(self.checking.base, moved.head)
        gates = self.checking.workbench(self.ticket, moved.head, new_base)
        whole = TicketGates(opened, self.ticket, gates, self.checking.base, trial)
        checked = whole.check_head()
        if blocker := checked.blocker:
            self._stuck(onto, f"on top of {self._target}, {blocker.summary}", blocker.log)
        trial.evidence = whole.evidence(checked)
        return trial

    def _publish(self, old_head: str, trial: TicketRecord) -> None:
        opened, repo, record = self.opened, self.opened.project.repo, self._record
        require_approval(opened.project, opened.folder, opened.plan)
        require_not_checked_out(repo, record.branch)
        new_head = trial.head or old_head
        theirs = origin.known_tip(repo, record.branch) if opened.plan.destination.push else None
        # Intent first: whoever finds origin's branch rewritten can then tell that nothing is lost.
        with opened.ledger.change():
            record.review.rebased_trees = trial.review.rebased_trees
            if theirs:
                replaced = repo.commits(theirs, since=record.base_commit)
                record.review.saw_on_origin(*(commit.sha for commit in replaced))
        if theirs:
            push_branch(opened, self.ticket, new_head, replacing=theirs)
        move_branch(repo, record.branch, new_head, old_head)
        with opened.ledger.change():
            record.base_commit, record.head, record.tasks = trial.base_commit, new_head, trial.tasks
            record.evidence, record.failure = trial.evidence, None
            record.review.stuck_before = None

    def _stuck(self, onto: str, reason: str, log: str = "") -> NoReturn:
        record, pushes = self._record, self.opened.plan.destination.push
        with self.opened.ledger.change():
            record.review.stuck_before = onto
        target = f"origin/{self._target}" if pushes else self._target
        command = shlex.join(["git", "rebase", "--onto", target, record.base_commit[:12]])
        if self.pulls:
            self.pulls.note_once(self.ticket, reason, stuck_note(reason, command, log))
        raise WorkFailed(
            f"{record.branch} is left as it was, since {reason}." + (f"\n{log}" if log else ""),
            f"On {record.branch}, run `{command}`, mend it, "
            f"{'push with --force-with-lease, ' if pushes else ''}switch away, "
            "and run the same command again.",
        )
