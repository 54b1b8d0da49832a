"""`clean` and `restore`."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field

from plan_to_pr.context.cache import cache_folder
from plan_to_pr.core.contention import PlanBusy
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.report import report_all
from plan_to_pr.state.folder import APPROVAL, PLAN, PLAN_PAGE, PlanFolder
from plan_to_pr.state.plan_branch import PlanBranch, branch_prefix
from plan_to_pr.workspace.worktree import remove_caches, remove_worktree, worktrees_folder


@dataclass
class Cleaned:
    removed: list[str] = field(default_factory=list)
    # Plans whose worktrees stay, since they are unfinished or running.
    kept: list[str] = field(default_factory=list)


def clean(project: Project, everything: bool, only: str | None = None) -> Cleaned:
    """Never a branch, a plan or its journal. `everything` adds drafts that never became a plan."""
    finished = ("in review", "done", "rejected")
    unfinished = {report.id for report in report_all(project) if report.state not in finished}
    with_worktrees = {path.name for path in worktrees_folder(project.repo).glob("*/")}
    drafts = {f.id: f for f in project.plans.folders() if everything and _is_draft(f)}
    cleaned = Cleaned()
    for plan_id in sorted(name for name in {*with_worktrees, *drafts} if only in (None, name)):
        if plan_id in unfinished and not everything:
            cleaned.kept.append(plan_id)
            continue
        try:
            with project.plans.locked(plan_id):
                cleaned.removed += _remove(project, plan_id, drafts.get(plan_id))
        except PlanBusy:
            cleaned.kept.append(plan_id)
    if not cleaned.kept and only is None:
        shutil.rmtree(cache_folder(project.repo), ignore_errors=True)
        remove_caches(project.repo)
    with suppress(OSError):
        worktrees_folder(project.repo).rmdir()
    return cleaned


def _is_draft(folder: PlanFolder) -> bool:
    return not folder.has(PLAN) and not (folder.path / PLAN_PAGE).exists()


def _remove(project: Project, plan_id: str, draft: PlanFolder | None) -> list[str]:
    holder = worktrees_folder(project.repo) / plan_id
    removed = sorted(holder.glob("*"))
    for path in removed:
        remove_worktree(project.repo, path)
    with suppress(FileNotFoundError):
        holder.rmdir()
    # It may have become a plan before the lock was ours.
    if draft and _is_draft(draft):
        shutil.rmtree(draft.path)
        removed.append(draft.path)
    return list(map(str, removed))


def restore(project: Project, folder: PlanFolder, name: str | None, everything: bool) -> list[str]:
    """By default what is damaged or missing, though never a deleted approval."""
    branch = PlanBranch(project.repo, folder)
    with project.plans.locked(folder.id):
        project.plans.ignore_self()
        project.repo.clear_stale_ref_locks(branch_prefix(folder.id))
        if adopted := branch.adopt():
            return adopted
        if name:
            named = name.replace("\\", "/").rpartition(f"{folder.id}/")[2]
            return [named] if branch.restore(named) else []
        restored = branch.restore_missing()
        for file in branch.differing() if everything else branch.damaged():
            if file == APPROVAL.name and everything and branch.saved(file) is None:
                folder.remove(APPROVAL)
            else:
                branch.restore(file)
            restored.append(file)
        return restored
