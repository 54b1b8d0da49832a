"""One plan, locked and brought up to date, for a command that changes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from plan_to_pr.core.execution import Execution
from plan_to_pr.core.files import remove_half_written, write_atomically
from plan_to_pr.core.records import Plan
from plan_to_pr.pipeline.pages.plan import plan_page
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.reconcile import branches_elsewhere, reconcile
from plan_to_pr.state.folder import PLAN_PAGE, PlanFolder
from plan_to_pr.state.handover import UnfinishedWork, give_way
from plan_to_pr.state.lease import UnderLease, held_lease
from plan_to_pr.state.ledger import Ledger
from plan_to_pr.state.plan_branch import PlanBranch, branch_prefix
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.history import deepen
from plan_to_pr.workspace.repository import Repository
from plan_to_pr.workspace.worktree import remove_half_added


@dataclass
class OpenPlan:
    project: Project
    folder: PlanFolder
    plan: Plan
    ledger: Ledger

    @property
    def execution(self) -> Execution:
        return self.ledger.execution

    @property
    def branch(self) -> PlanBranch:
        return PlanBranch(self.project.repo, self.folder)

    @property
    def unfinished_work(self) -> UnfinishedWork:
        as_branch = self.project.config.lease.as_branch
        return UnfinishedWork(self.project.repo, self.plan.id, self.execution, as_branch)

    def meet_base(self) -> str:
        """The base's commit, with the records set right by what the branches really hold."""
        commit = self.project.base_commit(self.plan.base, self.plan.destination.push)
        if self.plan.destination.push:
            starts = {r.base_commit for r in self.execution.tickets.values() if not r.merged}
            deepen(self.project.repo, self.plan.base, commit, starts)
        reconcile(self.project.repo, self.plan, self.execution, commit)
        return commit

    def before_write(self, action: str) -> None:
        """Right before every push, and every write to a board or forge. It may refuse."""
        self.project.oversight.check(action)

    def checkpoint(self, subject: str) -> None:
        with self.ledger.lock:
            write_atomically(self.folder.path / PLAN_PAGE, plan_page(self.plan))
            self.branch.commit(subject)

    def share(self, subject: str) -> None:
        """A checkpoint that other clones get to see."""
        with self.ledger.lock:
            self.checkpoint(subject)
            if self.plan.destination.push:
                self.branch.push(self.before_write)


@contextmanager
def open_plan(
    project: Project, folder: PlanFolder, *, leased: bool = False, unattended: bool = False
) -> Iterator[OpenPlan]:
    """`leased` keeps other clones off it. `unattended` lets origin's progress win over ours."""
    repo, branch = project.repo, PlanBranch(project.repo, folder)
    with project.plans.locked(folder.id):
        project.plans.ignore_self()
        repo.clear_stale_ref_locks(branch_prefix(folder.id))
        remove_half_written(folder.path)
        remove_half_added(repo)
        if unattended and repo.origin and project.plans.is_only_on_origin(folder):
            origin.fetch_branch(repo, branch.name)
        branch.adopt()
        for name in branch.restore_missing():
            project.progress.warn(f"{name} was missing, and is restored from {branch.name}.")
        shared = folder.plan().destination.push and repo.origin is not None
        with under_lease(project, folder.id, leased and shared) as holder:
            if shared:
                theirs = origin.fetch_branches(repo, branch_prefix(folder.id)).get(branch.name)
                if unattended:
                    give_way(branch, theirs)
                branch.catch_up(theirs)
            opened = OpenPlan(holder, folder, folder.plan(), Ledger(folder))
            for name in branches_elsewhere(folder.id, opened.execution):
                _clear_stale_locks(repo, name)
                if shared:
                    origin.fetch_branches(repo, name)
            if leased and shared:
                opened.unfinished_work.pick_up(replacing_ours=unattended)
            yield opened


@contextmanager
def under_lease(project: Project, plan_id: str, wanted: bool) -> Iterator[Project]:
    """The project that it gives checks the lease before each outside write."""
    if not wanted:
        yield project
        return
    project.oversight.check("push")
    with held_lease(project.repo, plan_id, project.config.lease) as lease:
        yield replace(project, oversight=UnderLease(project.oversight, lease))


def _clear_stale_locks(repo: Repository, branch: str) -> None:
    """Only this branch's: its neighbours are other people's."""
    for under in ("refs/heads", "refs/remotes/origin") if repo.is_branch_name(branch) else ():
        (repo.common_dir / under / f"{branch}.lock").unlink(missing_ok=True)
