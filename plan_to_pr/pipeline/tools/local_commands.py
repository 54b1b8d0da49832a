"""lint and test on a person's own change, run in a worktree just as they are for a task."""

from contextlib import suppress
from functools import partial

from plan_to_pr.core.errors import UsageError
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.checked import Checked
from plan_to_pr.gates.keeper import Gatekeeper, Ruling
from plan_to_pr.gates.local_changes import checkout_tree
from plan_to_pr.gates.runner import GateRunner
from plan_to_pr.pipeline.checks.baseline import Baselines
from plan_to_pr.pipeline.checks.workbench import prepare_suites
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.detect import resolve_projects
from plan_to_pr.workspace.sandbox import isolation_for
from plan_to_pr.workspace.worktree import remove_worktree, worktree_path

COMMAND_GATES = ("lint", "test")
_OWNER = "gates-run"


def run_command_gate(
    project: Project, keeper: Gatekeeper, name: str, change: Change
) -> list[Ruling]:
    repo, checks, base = project.repo, project.config.checks, change.base
    if not repo.resolve("HEAD"):
        raise UsageError(f"The gate {name} needs a commit to compare with.", "Commit first.")
    tree = change.head or checkout_tree(repo, base, list(change.paths))
    projects, isolation = resolve_projects(checks, repo, base), isolation_for(checks)
    if isolation.why_none:
        project.progress.warn(f"Commands run {isolation.describe(checks.network)}.")
    baselines = Baselines(project, _OWNER, keeper, projects, gates=(name,))
    path, checked = worktree_path(repo, _OWNER, "change"), Checked(base, tree)
    with project.plans.locked(_OWNER):
        try:
            # Set up on the change, which may bring new dependencies.
            head = repo.store_commit(tree, [base], "Work under test")
            announce = partial(project.progress.step, name)
            suites = prepare_suites(project, path, head, projects, announce)
            worktree = suites[0].shell.worktree
            worktree.reset(base, tree)
            gates = GateRunner(
                worktree, suites, keeper, lambda suite: baselines.of(base, suite.shell.folder)
            )
            gates.run_commands(checked, change, [], (name,))
        finally:
            remove_worktree(repo, path)
            with suppress(OSError):
                path.parent.rmdir()
    project.progress.finish(name, "failed" if checked.blocker else "done", ok=not checked.blocker)
    rulings = [Ruling(verdict) for verdict in checked.verdicts]
    if blocker := checked.blocker:
        reason = f"{blocker.summary}\n{blocker.log}"
        rulings[-1] = Ruling(rulings[-1].verdict, True, reason, blocker.next_step)
    return rulings
