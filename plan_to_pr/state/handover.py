"""Passing half-done work between runners, any of which may be killed or never come back."""

from dataclasses import dataclass

from plan_to_pr.core.execution import Execution, TicketRecord
from plan_to_pr.core.oversight import Oversight
from plan_to_pr.state.folder import APPROVAL, PENDING, PLAN, PLAN_PAGE
from plan_to_pr.state.plan_branch import PlanBranch
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.branches import move_branch
from plan_to_pr.workspace.remote_refs import RemoteRef
from plan_to_pr.workspace.repository import Repository

SET_ASIDE = "refs/plan-to-pr-set-aside/"
_DECISIONS = {PLAN.name, APPROVAL.name}


def give_way(branch: PlanBranch, theirs: str | None) -> None:
    """Drop the progress that this clone never shared, once another runner has gone on without it.

    Afterwards the plan branch can fast-forward. What a person wrote or decided here is never
    dropped: the two copies then stay diverged.
    """
    repo, ours = branch.repo, branch.repo.tip(branch.name)
    if theirs is None or ours is None or ours == theirs:
        return
    fork = repo.merge_base(ours, theirs)
    if fork == theirs or (fork and _DECISIONS & set(repo.changed_paths(fork, ours))):
        return
    if fork is None:
        # One request, planned twice: the runner here was killed before its push.
        if branch.folder.has(PENDING) and not branch.folder.has(APPROVAL):
            branch.rewind(theirs, keeping=())
            _replace(repo, branch.name, theirs, ours)
            branch.folder.remove(PENDING)
        return
    if set(repo.changed_paths(fork, theirs)) - _DECISIONS - {PLAN_PAGE}:
        branch.rewind(fork, keeping=_DECISIONS)
    if fork != ours:
        _replace(repo, branch.name, fork, ours)


def _replace(repo: Repository, branch: str, new: str, old: str) -> None:
    repo.git.run("update-ref", f"{SET_ASIDE}{branch}-{old[:12]}", old)
    move_branch(repo, branch, new, old)


@dataclass(frozen=True)
class UnfinishedWork:
    """A ticket's commits before it has a PR. Its branch is not pushed until its gates pass."""

    repo: Repository
    plan_id: str
    execution: Execution
    as_branch: bool

    def leave(self, oversight: Oversight) -> None:
        """On origin, for the next runner; and take away what no ticket needs any more."""
        left = self._ref("").listed()
        for ticket_id, record in self.execution.tickets.items():
            ref, wanted = self._ref(ticket_id), record.head if _is_unpushed(record) else None
            if left.get(ref.name) != wanted:
                oversight.check("push")
                ref.swap(wanted, left.get(ref.name))

    def pick_up(self, replacing_ours: bool) -> None:
        """`replacing_ours` sets aside local commits for tasks that another runner has redone."""
        repo = self.repo
        for ticket_id, record in self.execution.tickets.items():
            if record.merged or not (record.head and record.has_commits):
                continue
            head, local = record.head, repo.tip(record.branch)
            if local and (local == head or repo.is_ancestor(head, local)):
                continue
            pushed = origin.known_tip(repo, record.branch) == head
            if not pushed and not (_is_unpushed(record) and self._ref(ticket_id).read()[0] == head):
                continue
            if local is None or repo.is_ancestor(local, head):
                if not pushed:
                    move_branch(repo, record.branch, head, local)
            elif replacing_ours and self._are_ours(local, since=head):
                _replace(repo, record.branch, head, local)

    def _are_ours(self, tip: str, since: str) -> bool:
        commits = self.repo.commits(tip, since)
        return all(commit.trailers.get("Plan-To-PR-Plan") == self.plan_id for commit in commits)

    def _ref(self, ticket_id: str) -> RemoteRef:
        kind = f"work-{ticket_id.lower()}"
        return RemoteRef(self.repo, self.plan_id, kind, self.as_branch, timeout=600)


def _is_unpushed(record: TicketRecord) -> bool:
    return record.has_commits and not record.pull and not record.merged
