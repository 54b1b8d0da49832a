"""One folder's commands in one worktree: the repository's root, or a sub-project."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from plan_to_pr.gates.coverage_report import missed_lines, report_files
from plan_to_pr.gates.files import TreeFiles
from plan_to_pr.gates.narrowing import Narrower, affected_tests, installed_narrower, narrower_for
from plan_to_pr.gates.results import Results, read_results
from plan_to_pr.workspace.detect import Commands
from plan_to_pr.workspace.shell import Outcome, Shell

# Stands for a failure that names no test, such as a coverage threshold's.
OTHER_STEP = "a step other than a test"


@dataclass(frozen=True)
class Baseline:
    """What already fails on the base."""

    lint: Collection[str] = ()
    test: Collection[str] = ()


@dataclass(frozen=True)
class SuiteRun:
    command: str
    outcome: Outcome
    results: Results
    # Lines that no test ran, if the run wrote a coverage report.
    missed: dict[str, set[int]] | None = None
    flaky: bool = False

    @property
    def failures(self) -> set[str]:
        """Empty also when the run did not get far enough to name them all."""
        if self.outcome.passed or self.outcome.cut_short:
            return set()
        return self.results.failed or ({OTHER_STEP} if self.results.any_passed else set())

    def fails_anew(self, old: Collection[str]) -> bool:
        if self.outcome.passed or (self.results.none_ran and not self.outcome.cut_short):
            return False
        return not self.failures or not self.failures <= set(old)


@dataclass
class Suite:
    commands: Commands
    shell: Shell
    announce: Callable[[str], None]
    is_set_up: bool = False
    _whole: dict[str, SuiteRun] = field(default_factory=dict)
    _linted: dict[str, Outcome] = field(default_factory=dict)

    @property
    def prefix(self) -> str:
        return f"{self.shell.folder}/" if self.shell.folder else ""

    def holds(self, path: str) -> bool:
        return path.startswith(self.prefix)

    def label(self, command: str) -> str:
        return f"{command} (in {self.shell.folder})" if self.prefix and command else command

    def run(self, command: str, installs: bool = False) -> Outcome:
        self.announce(f"running {self.label(command)}")
        return self.shell.run(command, installs=installs)

    def set_up(self) -> Outcome | None:
        """None when there is nothing to do."""
        if self.is_set_up or not self.commands.setup:
            return None
        outcome = self.run(self.commands.setup, installs=True)
        self.shell.worktree.keep_untracked()
        self.is_set_up = outcome.passed
        return outcome

    def lint(self, parent: str, tree: str) -> Outcome:
        if tree not in self._linted:
            self._linted = {tree: self.run(self.commands.lint)}
            self.shell.worktree.reset(parent, tree)
        return self._linted[tree]

    def run_tests(self, command: str, parent: str, tree: str) -> SuiteRun:
        """The worktree must hold `tree`, and holds just that again afterwards."""
        worktree = self.shell.worktree
        worktree.remove_bytecode(tree)
        for stale in self._reports():
            stale.unlink()
        outcome = self.run(command)
        paths = worktree.repo.tree(tree)
        reports = (
            missed_lines(r, worktree.path, self.shell.folder, paths) for r in self._reports()
        )
        missed = next(reports, None)
        worktree.reset(parent, tree)
        return SuiteRun(command, outcome, read_results(outcome.output), missed)

    def test(self, parent: str, tree: str, only: list[str], old: Collection[str]) -> SuiteRun:
        """Runs the tests that the paths in `only` affect, or else all. A failure is run twice."""
        if run := self._whole.get(tree):
            return run
        command = self._affected_command(tree, only) or self.commands.test
        run = self.run_tests(command, parent, tree)
        # A few files alone can fail a coverage threshold, or hold no test.
        unexplained = not (run.outcome.passed or run.outcome.cut_short or run.results.failed)
        if command != self.commands.test and unexplained:
            command = self.commands.test
            run = self.run_tests(command, parent, tree)
        if run.fails_anew(old) and not run.outcome.cannot_run and not run.outcome.cut_short:
            again = self.run_tests(command, parent, tree)
            run = run if again.fails_anew(old) else replace(again, flaky=True)
        if command == self.commands.test:
            self._whole = {tree: run}
        return run

    def whole_run(self, tree: str) -> SuiteRun | None:
        return self._whole.get(tree)

    def is_known(self, tree: str) -> bool:
        return self._narrower(tree) is not None

    def naming_command(self, tree: str, files: Collection[str]) -> str:
        """The best command for learning how each test in these files does."""
        narrower = self._narrower(tree) or installed_narrower(self._manifest(tree))
        if narrower and all(map(narrower.runs, files)):
            return narrower.command(files)
        return self.commands.test

    def _affected_command(self, tree: str, changed: list[str]) -> str:
        narrower = self._narrower(tree) if changed else None
        if narrower is None:
            return ""
        naming = TreeFiles(self.shell.worktree.repo, tree).containing
        files = affected_tests(
            narrower,
            self._own(changed),
            self._own(self.shell.worktree.repo.tree(tree)),
            lambda words: self._own(naming(words)),
        )
        return narrower.command(files) if files else ""

    def _narrower(self, tree: str) -> Narrower | None:
        paths = self._own(self.shell.worktree.repo.tree(tree))
        return narrower_for(self.commands.test, paths, self._manifest(tree))

    def _manifest(self, tree: str) -> str:
        return TreeFiles(self.shell.worktree.repo, tree).text(f"{self.prefix}package.json")

    def _own(self, paths: Collection[str]) -> list[str]:
        return [path.removeprefix(self.prefix) for path in paths if self.holds(path)]

    def _reports(self) -> list[Path]:
        folder, named = self.shell.worktree.path / self.prefix, self.shell.config.coverage_report
        return report_files(folder, folder / named if named else None)
