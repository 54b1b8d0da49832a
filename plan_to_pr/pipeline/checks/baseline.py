"""Run the repository's commands on the base, so that what fails there is not blamed on a change."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.text import count, digest
from plan_to_pr.gates.builtin.commands import listing
from plan_to_pr.gates.keeper import Gatekeeper
from plan_to_pr.gates.runner import lint_failures
from plan_to_pr.gates.suite import Baseline, Suite
from plan_to_pr.pipeline.checks.workbench import CheckFailed, prepare_suites, require_set_up
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.detect import Commands
from plan_to_pr.workspace.environment import command_variables
from plan_to_pr.workspace.sandbox import isolation_for
from plan_to_pr.workspace.worktree import cache_folder, remove_worktree, worktree_path

_INSTALL_IT = (
    "Install the program that is missing, or set checks.setup, checks.lint and checks.test to "
    "commands that you have. `plan-to-pr doctor --run-checks` tries again."
)
_MEND_THE_BASE = (
    "If dependencies are missing, install them in your checkout, whose .venv and node_modules are "
    "borrowed. Otherwise mend the base, or correct [checks]: setup installs what the tests need, "
    "env passes variables, and network = true lets them reach a local database. "
    "`plan-to-pr doctor --run-checks` tries again."
)


class OnBase(BaseModel):
    """How one command did."""

    failures: list[str] = []
    # Set when it can tell nothing about a change, with the log.
    unusable: str = ""

    @property
    def advice(self) -> str:
        lacks_program = self.unusable.endswith("[exit code 127]")
        return _INSTALL_IT if lacks_program else _MEND_THE_BASE


@dataclass
class Baselines:
    project: Project
    # The plan, or other work, whose lock the caller holds.
    owner: str
    keeper: Gatekeeper
    projects: Mapping[str, Commands]
    gates: Sequence[str] = ("lint", "test")
    _known: dict[tuple[str, str], Baseline] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def of(self, commit: str, folder: str) -> Baseline:
        """Raises `UsageError` if a blocking command is of no use on this commit."""
        with self._lock:
            if (commit, folder) not in self._known:
                found = self.measure(commit, folder)
                for name, result in found.items():
                    self._report(name, folder, result)
                old = {name: found[name].failures for name in ("lint", "test") if name in found}
                self._known[commit, folder] = Baseline(**old)
            return self._known[commit, folder]

    def measure(self, commit: str, folder: str, afresh: bool = False) -> dict[str, OnBase]:
        """By the command's name: setup, lint or test."""
        listed = self.projects[folder].listed()
        names = [n for n in self.gates if n in listed and self.keeper.posture(n) != "off"]
        # A sub-project that the plan creates has nothing to run yet.
        is_there = any(path.startswith(f"{folder}/") for path in self.project.repo.tree(commit))
        if not names or (folder and not is_there):
            return {}
        cached = self._cache_file(commit, folder, names)
        if not afresh:
            with suppress(OSError, ValueError):
                return _Cached.model_validate_json(cached.read_bytes()).found
        found = self._run(commit, folder, names)
        # What stopped it may be mended outside the repository, so that is never remembered.
        if any(result.unusable for result in found.values()):
            cached.unlink(missing_ok=True)
        else:
            write_atomically(cached, _Cached(found=found).model_dump_json())
        return found

    def _run(self, commit: str, folder: str, names: Sequence[str]) -> dict[str, OnBase]:
        repo, progress = self.project.repo, self.project.progress
        path, announce = worktree_path(repo, self.owner, "base"), partial(progress.step, "base")
        try:
            suites = prepare_suites(self.project, path, commit, self.projects, announce)
            suite = next(suite for suite in suites if suite.shell.folder == folder)
            require_set_up(suite)
            found = {n: (_lint if n == "lint" else _test)(suite, commit) for n in names}
        except CheckFailed as error:
            found = {"setup": OnBase(unusable=f"fails on the base:\n{error.log}")}
        finally:
            remove_worktree(repo, path)
            with suppress(OSError):
                path.parent.rmdir()
        usable = not any(result.unusable for result in found.values())
        progress.finish("base", "checked" if usable else "failed", ok=usable)
        return found

    def _report(self, name: str, folder: str, result: OnBase) -> None:
        command = self.projects[folder].listed().get(name) or self.projects[""].setup
        subject = f"{name} (`{command}`{f', in {folder}' if folder else ''})"
        if result.unusable and (name == "setup" or self.keeper.posture(name) == "block"):
            raise UsageError(f"{subject} {result.unusable}", result.advice)
        if result.unusable:
            self.project.progress.warn(f"{subject} {result.unusable.partition(':')[0]}.")
        elif result.failures:
            self.project.progress.warn(f"{subject}: {describe_old(name, result)}")

    def _cache_file(self, commit: str, folder: str, names: Sequence[str]) -> Path:
        checks = self.project.config.checks
        variables = command_variables(checks.env, self.project.settings.environment)
        commands = [self.projects[name].listed() for name in ("", folder)]
        settings = [checks.model_dump(mode="json"), isolation_for(checks).describe(checks.network)]
        key = digest([folder, names, commands, settings, variables])[:16]
        return cache_folder(self.project.repo, "baselines") / f"{commit}-{key}.json"


class _Cached(BaseModel):
    found: dict[str, OnBase]


def describe_old(name: str, result: OnBase) -> str:
    what = count(len(result.failures), "failure")
    names = f" ({listing(result.failures)})" if name == "test" else ""
    return f"{what} on the base already{names}. Only new ones will block."


def _lint(suite: Suite, commit: str) -> OnBase:
    outcome = suite.lint(commit, suite.shell.worktree.repo.tree_id(commit))
    if outcome.cannot_run or outcome.cut_short:
        return OnBase(unusable=f"cannot run on the base:\n{outcome.log}")
    return OnBase(failures=sorted(lint_failures(outcome)))


def _test(suite: Suite, commit: str) -> OnBase:
    run = suite.run_tests(suite.commands.test, commit, suite.shell.worktree.repo.tree_id(commit))
    if run.outcome.cannot_run or run.outcome.cut_short:
        return OnBase(unusable=f"cannot run on the base:\n{run.outcome.log}")
    if run.fails_anew(()) and not run.results.any_passed:
        return OnBase(unusable=f"fails on the base, where no test passes:\n{run.outcome.log}")
    return OnBase(failures=sorted(run.failures))
