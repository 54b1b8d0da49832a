"""Run the repository's own checks on a change: lock file, commit hooks, lint and tests."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from plan_to_pr.core.gates_config import GateName, GatesConfig
from plan_to_pr.core.paths import LOCK_FILES, MANIFESTS, file_name
from plan_to_pr.core.records import Verdict
from plan_to_pr.core.text import decode_saved
from plan_to_pr.workspace.detect import Commands
from plan_to_pr.workspace.shell import Outcome, Shell
from plan_to_pr.workspace.worktree import Worktree

_RUN_HOOK = '"$0" "$@"'


@dataclass(frozen=True)
class Blocker:
    gate: str
    summary: str
    log: str
    # Empty when a change to the code might mend it, so that a repair is worth a call.
    next_step: str = ""


@dataclass
class Checked:
    """The tree and message may differ from those given: hooks and lock tools rewrite them."""

    parent: str
    tree: str
    message: str
    verdicts: list[Verdict] = field(default_factory=list)
    blocker: Blocker | None = None


@dataclass(frozen=True)
class GateRunner:
    worktree: Worktree
    shell: Shell
    commands: Commands
    config: GatesConfig
    announce: Callable[[str], None]

    def check_change(self, parent: str, tree: str, message: str) -> Checked:
        """Stops at the first blocker, and leaves the worktree holding just the resulting tree."""
        checked = Checked(parent, tree, message)
        return self._run(checked, self._lock, self._hooks, self._lint, self._test)

    def check_commit(self, commit: str, tree: str) -> Checked:
        """For a person's commit, which has been through their hooks and is not to be changed."""
        return self._run(Checked(commit, tree, ""), self._lint, self._test)

    def _run(self, checked: Checked, *gates: Callable[[Checked], None]) -> Checked:
        for gate in gates:
            gate(checked)
            if checked.blocker:
                break
        return checked

    def _lint(self, checked: Checked) -> None:
        self._command("lint", self.commands.lint, checked)

    def _test(self, checked: Checked) -> None:
        self._command("test", self.commands.test, checked)

    def _command(self, gate: Literal["lint", "test"], command: str, checked: Checked) -> None:
        if self._is_off(gate, checked):
            return
        if not command:
            checked.verdicts.append(_unchecked(gate, f"checks.{gate} is not set"))
            return
        self.announce(f"running {command}")
        outcome = self.shell.run(command)
        self.worktree.reset(checked.parent, checked.tree)
        self._judge(gate, command, outcome, checked, self.config.posture_of(gate) == "block")

    def _lock(self, checked: Checked) -> None:
        repo = self.worktree.repo
        changed = repo.changed_paths(checked.parent, checked.tree)
        if not any(file_name(path) in MANIFESTS for path in changed):
            return
        if self.commands.lock:
            self.announce(f"running {self.commands.lock}")
            outcome = self.shell.run(self.commands.lock)
            self._adopt(checked, [p for p in self.worktree.touched() if file_name(p) in LOCK_FILES])
            self._judge("lock", self.commands.lock, outcome, checked)
        elif any(file_name(path) in LOCK_FILES for path in repo.tree(checked.tree)):
            checked.verdicts.append(
                _unchecked("lock", "a manifest changed; checks.lock is not set")
            )
        if self.commands.setup and not checked.blocker:
            self.announce(f"running {self.commands.setup}")
            outcome = self.shell.run(self.commands.setup)
            self.worktree.keep_untracked()
            self.worktree.reset(checked.parent, checked.tree)
            self._judge("setup", self.commands.setup, outcome, checked)

    def _hooks(self, checked: Checked) -> None:
        folder = self.worktree.repo.hooks_folder()
        names = ("pre-commit", "prepare-commit-msg", "commit-msg")
        hooks = [folder / name for name in names if os.access(folder / name, os.X_OK)]
        if not hooks or self._is_off("hooks", checked):
            return
        blocking = self.config.posture_of("hooks") == "block"
        for hook in hooks:
            self.announce(f"running the {hook.name} hook")
            if hook.name == "pre-commit":
                outcome, advice = self._pre_commit(hook, checked), ""
            else:
                outcome = self._message_hook(hook, checked)
                advice = 'Set commit_subject to a form that it takes, such as "feat: {title}".'
            self._judge("hooks", hook.name, outcome, checked, blocking, advice)
            if checked.blocker:
                return

    def _pre_commit(self, hook: Path, checked: Checked) -> Outcome:
        changed = self.worktree.repo.changed_paths(checked.parent, checked.tree)
        for _ in range(2):
            before = checked.tree
            outcome = self.shell.run(_RUN_HOOK, str(hook))
            self._adopt(checked, changed)
            # A formatter fails the first time by rewriting files. That needs no model.
            if outcome.passed or checked.tree == before:
                break
        return outcome

    def _message_hook(self, hook: Path, checked: Checked) -> Outcome:
        file = self.worktree.git_dir / "COMMIT_EDITMSG"
        file.write_text(checked.message, encoding="utf-8")
        source = ("message",) if hook.name == "prepare-commit-msg" else ()
        outcome = self.shell.run(_RUN_HOOK, str(hook), str(file), *source)
        if outcome.passed:
            checked.message = decode_saved(file.read_bytes())
        return outcome

    def _adopt(self, checked: Checked, paths: list[str]) -> None:
        checked.tree = self.worktree.snapshot(checked.tree, paths)
        self.worktree.reset(checked.parent, checked.tree)

    def _is_off(self, gate: GateName, checked: Checked) -> bool:
        off = self.config.posture_of(gate) == "off"
        if off:
            checked.verdicts.append(_unchecked(gate, "turned off in gates.posture"))
        return off

    @staticmethod
    def _judge(
        gate: str,
        command: str,
        outcome: Outcome,
        checked: Checked,
        blocking: bool = True,
        next_step: str = "",
    ) -> None:
        if outcome.passed:
            checked.verdicts.append(Verdict(gate=gate, result="pass", detail=command))
            return
        result: Literal["broken", "fail"] = "broken" if outcome.cannot_run else "fail"
        checked.verdicts.append(Verdict(gate=gate, result=result, detail=command))
        if outcome.cannot_run:
            next_step = "Install what it needs, or correct [checks] in the config."
        if blocking:
            verb = "could not run" if outcome.cannot_run else "failed"
            checked.blocker = Blocker(gate, f"{gate} (`{command}`) {verb}", outcome.log, next_step)


def _unchecked(gate: str, why: str) -> Verdict:
    return Verdict(gate=gate, result="uncertain", detail=why)
