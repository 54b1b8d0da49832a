"""Take a task's or a ticket's change through the gates, the cheap ones first."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from plan_to_pr.core.evidence import Proof, Verdict
from plan_to_pr.core.file_kinds import language_of
from plan_to_pr.core.paths import LOCK_FILES, file_name
from plan_to_pr.core.process import Finished
from plan_to_pr.core.secrets import redact
from plan_to_pr.gates.builtin import coverage, proof
from plan_to_pr.gates.builtin.commands import Ran, decide, listing
from plan_to_pr.gates.change import Change, Intent
from plan_to_pr.gates.checked import Checked
from plan_to_pr.gates.claims import try_claims
from plan_to_pr.gates.coverage_report import changed_lines
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.hooks import run_hooks
from plan_to_pr.gates.keeper import Gatekeeper, Ruling
from plan_to_pr.gates.manifests import changes_dependencies
from plan_to_pr.gates.results import complaints
from plan_to_pr.gates.size import kind_of
from plan_to_pr.gates.suite import OTHER_STEP, Baseline, Suite
from plan_to_pr.workspace.shell import Outcome
from plan_to_pr.workspace.worktree import Worktree


@dataclass(frozen=True)
class GateRunner:
    """Each check stops at the first blocker, and leaves the worktree holding just its tree."""

    worktree: Worktree
    # The root's comes first.
    suites: Sequence[Suite]
    keeper: Gatekeeper
    baseline: Callable[[Suite], Baseline]

    def announce(self, activity: str) -> None:
        self.suites[0].announce(activity)

    def announce_with(self, announce: Callable[[str], None]) -> None:
        for suite in self.suites:
            suite.announce = announce

    def install_new_dependencies(self, base: str, head: str) -> None:
        """Packages lent by the user's checkout lack what earlier commits of the plan have added."""
        suites = [s for s in self.suites if s.commands.lock and not s.commands.setup]
        if suites and base != head:
            change = Change.between(self.worktree.repo, base, head)
            manifests = [path for path in change.paths if changes_dependencies(change, path)]
            for suite in (suite for suite in suites if any(map(suite.holds, manifests))):
                # If it fails, the tests will say what is missing.
                suite.run(suite.commands.lock, installs=True)
                self.worktree.reset(head)

    def check_change(self, checked: Checked, intent: Intent, whole: bool) -> None:
        """A task's uncommitted work. Unless `whole`, only the tests that it affects run."""
        repo, given = self.worktree.repo, checked.tree
        change = Change.between(repo, checked.parent, given, intent)
        checked.take(self.judge("task", change, checked))
        if not checked.blocker:
            self._lock(checked, change)
        if not checked.blocker:
            run_hooks(self.suites[0], self.keeper, checked, intent)
        if not checked.blocker and checked.tree != given:
            change = Change.between(repo, checked.parent, checked.tree, intent)
            checked.take(self.judge("task", change, checked))
        self.run_commands(checked, change, [] if whole else list(change.paths))

    def check_commit(self, checked: Checked, change: Change) -> None:
        """For a person's work, which has been through their hooks and is not to be changed."""
        checked.take(self.judge("task", change, checked))
        self.run_commands(checked, change, [])

    def check_ticket(
        self, checked: Checked, change: Change, criteria: int, claims: Mapping[int, Sequence[str]]
    ) -> None:
        checked.take(self.judge("ticket", change, checked))
        self.run_commands(checked, change, [])
        if not checked.blocker:
            checked.take([self._coverage(change), self._proof(checked, change, criteria, claims)])

    def judge(self, stage: str, change: Change, checked: Checked) -> list[Ruling]:
        """The gates that read a change, the repository's own among them."""

        def launch(argv: Sequence[str], stdin: bytes, timeout: float) -> Finished:
            finished = self.suites[0].shell.launch(argv, stdin, timeout)
            self.worktree.reset(checked.parent, checked.tree)
            return finished

        return self.keeper.judge(stage, change, launch)

    def run_commands(
        self,
        checked: Checked,
        change: Change,
        only: list[str],
        gates: Sequence[str] = ("lint", "test"),
    ) -> None:
        for gate in gates:
            if self.keeper.posture(gate) == "off" and not checked.blocker:
                checked.take([self.keeper.rule(gate, [])])
                continue
            for suite in self._suites_for(change, gate):
                if not checked.blocker and not suite.commands.listed().get(gate):
                    checked.verdicts.append(self.keeper.rule(gate, decide(Ran(""))).verdict)
                elif not checked.blocker and self._set_up(suite, checked):
                    if gate == "lint":
                        self._lint(suite, checked)
                    else:
                        self._test(suite, checked, only)

    def _suites_for(self, change: Change, gate: str) -> list[Suite]:
        """The root's, unless it has no such command and sub-projects cover the whole change."""
        root, *others = self.suites
        able = (suite for suite in others if gate in suite.commands.listed())
        touched = [suite for suite in able if any(map(suite.holds, change.paths))]
        covered = touched and all(any(s.holds(path) for s in touched) for path in change.paths)
        return touched if covered and gate not in root.commands.listed() else [root, *touched]

    def _lint(self, suite: Suite, checked: Checked) -> None:
        old, outcome = self.baseline(suite).lint, suite.lint(checked.parent, checked.tree)
        found = lint_failures(outcome) if old else set()
        command, silent = suite.label(suite.commands.lint), not outcome.output.strip()
        ran = Ran(command, outcome.passed, outcome.cannot_run, found, old, partial=silent)
        checked.take_command(self.keeper.rule("lint", decide(ran)), command, _log(outcome, ran))

    def _test(self, suite: Suite, checked: Checked, only: list[str]) -> None:
        old = self.baseline(suite).test
        run = suite.test(checked.parent, checked.tree, only, old)
        command, outcome = suite.label(run.command), run.outcome
        partial = run.results.stopped_early or OTHER_STEP in run.failures
        ran = Ran(
            command, outcome.passed, outcome.cannot_run, run.failures, old, run.flaky, partial
        )
        findings = list(decide(ran))
        # A runner that we know always reports, unless the code under test ended its process.
        ended = outcome.passed and not outcome.output.strip() and suite.is_known(checked.tree)
        if ended or (run.results.none_ran and not outcome.cut_short):
            findings = [Finding(f"`{command}` ran no tests", result="uncertain")]
        checked.take_command(self.keeper.rule("test", findings), command, _log(outcome, ran))

    def _lock(self, checked: Checked, change: Change) -> None:
        # A repair may have taken back the dependency that an earlier try locked.
        if stale := [path for path in change.paths if file_name(path) in LOCK_FILES]:
            checked.tree = self.worktree.mixed(checked.tree, checked.parent, stale)
            self.worktree.reset(checked.parent, checked.tree)
        manifests = [path for path in change.paths if changes_dependencies(change, path)]
        if manifests and self.keeper.posture("lock") == "off":
            checked.take([self.keeper.rule("lock", [])])
            return
        owners = {max(n for n, s in enumerate(self.suites) if s.holds(path)) for path in manifests}
        for suite in (self.suites[number] for number in sorted(owners)):
            if suite.commands.lock and not checked.blocker:
                outcome = suite.run(suite.commands.lock, installs=True)
                locks = [path for path in self.worktree.touched() if file_name(path) in LOCK_FILES]
                checked.tree = self.worktree.snapshot(checked.tree, [*locks, *manifests])
                self.worktree.reset(checked.parent, checked.tree)
                self._installed(suite.label(suite.commands.lock), outcome, checked)
            elif any(file_name(path) in LOCK_FILES for path in change.after.paths):
                why = "dependencies changed; checks.lock is not set"
                checked.verdicts.append(Verdict(gate="lock", result="uncertain", detail=why))
            suite.is_set_up = False
            if not checked.blocker:
                self._set_up(suite, checked)

    def _set_up(self, suite: Suite, checked: Checked) -> bool:
        if outcome := suite.set_up():
            self.worktree.reset(checked.parent, checked.tree)
            if not outcome.passed:
                self._installed(suite.label(suite.commands.setup), outcome, checked)
        return checked.blocker is None

    def _installed(self, command: str, outcome: Outcome, checked: Checked) -> None:
        ruling = self.keeper.rule("lock", decide(Ran(command, outcome.passed, outcome.cannot_run)))
        checked.take_command(ruling, command, outcome.log)

    def _coverage(self, change: Change) -> Ruling:
        runs = (suite.whole_run(change.head) for suite in self.suites)
        reports = [run.missed for run in runs if run and run.missed is not None]
        missed = {path: lines for report in reports for path, lines in report.items()}
        code = [path for path in change.written if language_of(path) or path in missed]
        sources = [path for path in code if reports and kind_of(change, path) == "source"]
        changed = {path: changed_lines(change, path) for path in sources}
        return self.keeper.rule("coverage", coverage.decide(changed, missed if reports else None))

    def _proof(
        self, checked: Checked, change: Change, criteria: int, claims: Mapping[int, Sequence[str]]
    ) -> Ruling:
        numbers, trials = range(1, criteria + 1), []
        claims = {number: claims[number] for number in numbers if number in claims}
        is_off = self.keeper.posture("proof") == "off"
        if not is_off:
            trials = try_claims(self.suites, change, checked.parent, claims)
        for number in numbers:
            finding = proof.why_unproven(number, trials)
            why = finding.message.partition(": ")[2] if finding else ""
            tests = list(claims.get(number, ()))
            checked.proofs.append(Proof(tests=tests, why_not="the gate is off" if is_off else why))
        return self.keeper.rule("proof", proof.decide(criteria, trials))


def lint_failures(outcome: Outcome) -> set[str]:
    if outcome.passed or outcome.cut_short:
        return set()
    return complaints(outcome.output) or {outcome.ending}


def _log(outcome: Outcome, ran: Ran) -> str:
    if outcome.passed:
        return ""
    new = set(ran.failures) - set(ran.base_failures)
    return outcome.log + (
        f"\n[new since the base: {redact(listing(new))}]" if ran.base_failures and new else ""
    )
