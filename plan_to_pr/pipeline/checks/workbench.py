"""A worktree that is ready to run the repository's checks."""

from collections.abc import Callable, Mapping
from pathlib import Path

from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.gates.suite import Suite
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.dependencies import copy_ignored, lend_ignored, lend_virtualenvs
from plan_to_pr.workspace.detect import Commands
from plan_to_pr.workspace.environment import command_variables
from plan_to_pr.workspace.sandbox import isolation_for
from plan_to_pr.workspace.shell import Shell
from plan_to_pr.workspace.worktree import Worktree


class CheckFailed(WorkFailed):
    def __init__(self, message: str, next_step: str, log: str) -> None:
        super().__init__(message, next_step)
        self.log = log


def prepare_suites(
    project: Project,
    path: Path,
    commit: str,
    projects: Mapping[str, Commands],
    announce: Callable[[str], None],
) -> list[Suite]:
    """The root's comes first and is set up. A sub-project's is set up when it is needed."""
    repo, checks = project.repo, project.config.checks
    announce("preparing the worktree")
    worktree = Worktree(repo, path, commit)
    copy_ignored(repo, path, checks.copy_ignored)
    for folder in projects:
        # Before set-up too: its `pip install` would otherwise land in the user's environment.
        lend_virtualenvs(repo.root / folder, path / folder, or_active=not folder)

    def has_no_setup(packages: str) -> bool:
        owners = (folder for folder in projects if packages.startswith(f"{folder}/"))
        return not projects[max(owners, key=len, default="")].setup

    lend_ignored(repo, path, has_no_setup)
    worktree.keep_untracked()
    variables = command_variables(checks.env, project.settings.environment)
    isolation = isolation_for(checks)
    suites = [
        Suite(
            found,
            Shell(worktree, checks, isolation, variables, folder, bool(found.setup)),
            announce,
        )
        for folder, found in projects.items()
    ]
    require_set_up(suites[0])
    return suites


def require_set_up(suite: Suite) -> None:
    if (outcome := suite.set_up()) and not outcome.passed:
        raise CheckFailed(
            f"setup (`{suite.label(suite.commands.setup)}`) failed.",
            "Correct checks.setup; `plan-to-pr doctor --run-checks` tries it.",
            outcome.log,
        )
