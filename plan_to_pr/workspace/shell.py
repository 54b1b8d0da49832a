"""Run the repository's commands in a worktree. They run model-written code, so they get no keys."""

import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from plan_to_pr.core.process import run_process
from plan_to_pr.core.secrets import is_secret_name, redact, redact_credentials
from plan_to_pr.core.text import printable, shorten
from plan_to_pr.workspace.dependencies import import_paths, virtualenvs

_MAX_OUTPUT_BYTES = 64_000_000
_EXCERPT_CHARACTERS = 6000
# A test runner's own marks come first, since the program's log may be full of errors too.
_FAILURES = (
    re.compile(r"^E  |^_{3,} .* _{3,}$|\bFAIL|AssertionError|^panic|panicked|^\s*not ok|[✕✖●⎯]"),
    re.compile(r"Traceback|\bERROR\b|Error\b|Exception\b|\berror[:\[ ]"),
)
# Ours, and those through which git hands out credentials.
_WITHHELD = ("PLAN_TO_PR_", "GIT_CONFIG_", "GIT_ASKPASS", "SSH_ASKPASS", "VSCODE_GIT_")
_CANNOT_RUN = (126, 127)
_NO_TEST_RUNNER = re.compile(r"(?m)^\S*python[\d.]*: No module named \w+$")

# Two suites at once would fight over ports and databases.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    passed: bool
    # The command itself is missing, so no change to the code can help.
    cannot_run: bool
    log: str


@dataclass(frozen=True)
class Shell:
    checkout: Path
    worktree: Path
    timeout: float

    def run(self, command: str, *arguments: str) -> Outcome:
        """`arguments` reach the command as $0, $1 and so on, and are never parsed by the shell."""
        with _one_at_a_time:
            finished = run_process(
                ["/bin/sh", "-c", command, *arguments],
                folder=self.worktree,
                environment=self._environment(),
                timeout=self.timeout,
                max_output=_MAX_OUTPUT_BYTES,
                merge_stderr=True,
            )
        if finished.code == 0 and not finished.ended_for:
            return Outcome(True, False, "")
        output = finished.stdout.decode(errors="replace").replace(f"{self.worktree}/", "")
        ending = {
            "time": f"ended after {self.timeout:g} s, the limit in checks.timeout_seconds",
            "output": "ended for printing over 64 MB",
            None: f"exit code {finished.code}",
        }[finished.ended_for]
        cannot_run = finished.code in _CANNOT_RUN or bool(_NO_TEST_RUNNER.search(output[:2000]))
        return Outcome(False, cannot_run, f"{failure_excerpt(output)}\n[{ending}]".strip())

    def _environment(self) -> dict[str, str]:
        variables = {name: value for name, value in os.environ.items() if _is_safe(name, value)}
        paths = [*map(str, import_paths(self.checkout, self.worktree))]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, [*paths, os.getenv("PYTHONPATH")]))
        # Bytecode would land in the user's packages, and goes stale within one second's edits.
        variables |= {"PYTHONDONTWRITEBYTECODE": "1", "CI": "true", "NO_COLOR": "1"}
        variables.pop("UV_PROJECT_ENVIRONMENT", None)
        if own := next(virtualenvs(self.worktree), None):
            variables["VIRTUAL_ENV"] = str(own)
            variables["PATH"] = f"{own / 'bin'}{os.pathsep}{variables.get('PATH', os.defpath)}"
        return variables


def _is_safe(name: str, value: str) -> bool:
    if is_secret_name(name) or name.startswith(_WITHHELD):
        return False
    return name in ("PATH", "HOME") or redact_credentials(value) == value


def failure_excerpt(output: str) -> str:
    """The lines around the first failures, and the summary at the end."""
    lines = printable(redact(output).replace("\r\n", "\n").replace("\r", "\n")).strip().split("\n")
    lines = [shorten(line, 400) for line in lines]
    if sum(map(len, lines)) + len(lines) <= _EXCERPT_CHARACTERS:
        return "\n".join(lines)
    chosen: set[int] = set()
    room = _EXCERPT_CHARACTERS

    def take(indexes: range, leave: int) -> bool:
        nonlocal room
        for index in indexes:
            if 0 <= index < len(lines) and index not in chosen:
                if room - len(lines[index]) - 1 < leave:
                    return False
                chosen.add(index)
                room -= len(lines[index]) + 1
        return True

    last = len(lines) - 1
    take(range(last, last - 15, -1), leave=_EXCERPT_CHARACTERS * 3 // 4)
    for pattern in _FAILURES:
        for index, line in enumerate(lines):
            if pattern.search(line) and not take(range(index - 6, index + 10), leave=0):
                break
    if len(chosen) <= 15:
        take(range(last, last - 60, -1), leave=0)
    parts, previous = [], -1
    for index in sorted(chosen):
        if index > previous + 1:
            parts.append(f"[{index - previous - 1:,} lines left out]")
        parts.append(lines[index])
        previous = index
    return "\n".join(parts)
