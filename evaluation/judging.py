"""Run the tests that decide, in their own worktree and confined as the product's checks are."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evaluation.catalog import Request
from evaluation.preparing import NotRun
from plan_to_pr.core.config_reader import read_settings
from plan_to_pr.workspace.dependencies import lend_virtualenvs
from plan_to_pr.workspace.environment import command_variables
from plan_to_pr.workspace.repository import Repository
from plan_to_pr.workspace.sandbox import isolation_for
from plan_to_pr.workspace.shell import Outcome, Shell
from plan_to_pr.workspace.worktree import Worktree, remove_path, remove_worktree

_HIDDEN_FILE = "test_hidden_acceptance.py"
# No settings or conftest.py that the model wrote can skip or deselect these.
_ACCEPTANCE = f"python -m pytest -q -c /dev/null --rootdir . --noconftest {_HIDDEN_FILE}"


@dataclass(frozen=True)
class Judge:
    request: Request
    shell: Shell
    logs: Path

    @property
    def sandbox(self) -> str:
        return self.shell.isolation.describe(self.shell.config.network)

    def merge(self, branches: list[str]) -> bool:
        git = self.shell.worktree.git
        return not any(git.attempt("merge", "--no-edit", "--ff", name).code for name in branches)

    def apply_solution(self) -> None:
        """Each `>>> path` line is followed by text to append to that file."""
        _, *parts = re.split(r"(?m)^>>> (.+)\n", self.request.solution.read_text(encoding="utf-8"))
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            with (self.shell.worktree.path / path).open("a", encoding="utf-8") as file:
                file.write(f"\n\n{text}")

    def suite(self) -> Outcome:
        return self._run("suite", self.request.package.test)

    def shipped_tests(self) -> Outcome:
        package, worktree = self.request.package, self.shell.worktree
        for path in package.test_paths:
            remove_path(worktree.path / path)
        worktree.git.run("checkout", "main", "--", *package.test_paths)
        chosen = [*package.test_paths, *(f"--deselect={test}" for test in self.request.outdates)]
        return self._run("shipped", f"{package.test} {shlex.join(chosen)}")

    def acceptance(self) -> Outcome:
        hidden = self.shell.worktree.path / _HIDDEN_FILE
        hidden.unlink(missing_ok=True)
        hidden.write_bytes(self.request.acceptance.read_bytes())
        try:
            return self._run("acceptance", _ACCEPTANCE)
        finally:
            hidden.unlink(missing_ok=True)

    def _run(self, name: str, command: str) -> Outcome:
        outcome = self.shell.run(command)
        self.logs.mkdir(parents=True, exist_ok=True)
        (self.logs / f"{name}.log").write_text(outcome.output, encoding="utf-8")
        if outcome.cannot_run:
            raise NotRun(f"`{command}` cannot run: {outcome.log}")
        return outcome


@contextmanager
def judging(request: Request, repo: Repository, logs: Path) -> Iterator[Judge]:
    """It starts on the untouched package."""
    settings = read_settings(repo.root)
    checks = settings.config.checks
    variables = command_variables(checks.env, settings.environment)
    variables["PATH"] = search_path(repo)
    path = repo.root.with_name("judged")
    try:
        worktree = Worktree(repo, path, "main")
        lend_virtualenvs(repo.root, path)
        yield Judge(request, Shell(worktree, checks, isolation_for(checks), variables), logs)
    finally:
        remove_worktree(repo, path)


def search_path(repo: Repository) -> str:
    """The sandbox hides an environment under /tmp unless a variable names it."""
    venv = (repo.root / ".venv").resolve()
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(venv / "bin")])


def tally(outcome: Outcome) -> str:
    """As in "2 failed, 9 passed"."""
    totals = "".join(re.findall(r"(?m)^.* in [\d.]+s\b", outcome.output)[-1:])
    return ", ".join(re.findall(r"\d+ (?:failed|passed|errors?)", totals)) or outcome.ending
