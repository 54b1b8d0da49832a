"""A worktree that is ready to run the repository's checks."""

from collections.abc import Callable
from pathlib import Path

from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.gates.runner import GateRunner
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.dependencies import copy_ignored, lend_node_modules, lend_virtualenvs
from plan_to_pr.workspace.detect import Commands
from plan_to_pr.workspace.shell import Shell
from plan_to_pr.workspace.worktree import Worktree


class CheckFailed(WorkFailed):
    def __init__(self, message: str, next_step: str, log: str) -> None:
        super().__init__(message, next_step)
        self.log = log


def prepare_workbench(
    project: Project, path: Path, commit: str, commands: Commands, announce: Callable[[str], None]
) -> GateRunner:
    repo, checks = project.repo, project.config.checks
    announce("preparing the worktree")
    worktree = Worktree(repo, path, commit)
    shell = Shell(repo.root, path, checks.timeout_seconds)
    copy_ignored(repo, path, checks.copy_ignored)
    # Before set-up too: its `pip install` would otherwise land in the user's active environment.
    lend_virtualenvs(repo.root, path)
    if commands.setup:
        announce(f"running {commands.setup}")
        outcome = shell.run(commands.setup)
        if not outcome.passed:
            raise CheckFailed(
                f"setup (`{commands.setup}`) failed.",
                "Correct checks.setup; `plan-to-pr doctor --run-checks` tries it.",
                outcome.log,
            )
    else:
        lend_node_modules(repo, path)
    worktree.keep_untracked()
    return GateRunner(worktree, shell, commands, project.config.gates, announce)
