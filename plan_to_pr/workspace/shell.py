"""Run the repository's commands in a worktree. They run model-written code, so they get no keys."""

import os
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from plan_to_pr.core.checks_config import ChecksConfig
from plan_to_pr.core.process import Finished, run_process
from plan_to_pr.workspace.dependencies import import_paths, virtualenvs
from plan_to_pr.workspace.excerpt import failure_excerpt
from plan_to_pr.workspace.sandbox import Bubblewrap, Isolation
from plan_to_pr.workspace.worktree import Worktree

_MAX_OUTPUT_BYTES = 64_000_000
_KEPT_OF_A_FLOOD = 20_000
_CANNOT_RUN = (126, 127)
_NO_PROGRAM = re.compile(
    r"(?m)^\S*python[\d.]*: No module named \w+$|^error: Failed to spawn|^Command not found"
    r"|^bwrap: |^make.*\] Error 127$"
)
# Has pytest name each test's result, however it is reached, and go on past a file that it
# cannot import.
_PYTEST_OPTIONS = "-rfEp --continue-on-collection-errors"

# Two suites at once would fight over ports and databases.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    passed: bool
    # The command itself is missing, so no change to the code can help.
    cannot_run: bool
    # It was ended for its time or its output, so what it printed is not the whole story.
    cut_short: bool
    output: str
    ending: str

    @property
    def log(self) -> str:
        failures = re.sub(r"(?m)^(?:\x1b\[\d+m)?PASSED\b.*\n", "", self.output)
        return f"{failure_excerpt(failures)}\n[{self.ending}]".strip()


@dataclass(frozen=True)
class Shell:
    worktree: Worktree
    config: ChecksConfig
    isolation: Isolation
    variables: Mapping[str, str]
    # Where the commands run, below the worktree's root.
    folder: str = ""
    has_setup: bool = False

    def run(self, command: str, *arguments: str, installs: bool = False) -> Outcome:
        """`arguments` reach the command as $0, $1 and so on, and are never parsed by the shell."""
        argv, root = ["/bin/sh", "-c", command, *arguments], self.worktree.path
        finished = self._start(argv, b"", self.config.timeout_seconds, installs, merge_stderr=True)
        # A flood's start shows what it is made of.
        printed = finished.stdout[: _KEPT_OF_A_FLOOD if finished.ended_for == "output" else None]
        output = printed.decode(errors="replace").replace(f"{root}/", "")
        limit = f"{self.config.timeout_seconds:g} s, the limit in checks.timeout_seconds"
        ending = {
            "time": f"ended after {limit}",
            "output": "ended for printing over 64 MB",
            None: f"exit code {finished.code}",
        }[finished.ended_for]
        passed = finished.code == 0 and not finished.ended_for
        missing = finished.code in _CANNOT_RUN or bool(_NO_PROGRAM.search(output[:2000]))
        return Outcome(passed, missing and not passed, bool(finished.ended_for), output, ending)

    def launch(self, argv: Sequence[str], stdin: bytes, timeout: float) -> Finished:
        """For a program that is no shell command, such as one of the repository's own gates."""
        return self._start(argv, stdin, timeout, installs=False, merge_stderr=False)

    def _start(
        self, argv: Sequence[str], stdin: bytes, timeout: float, installs: bool, merge_stderr: bool
    ) -> Finished:
        environment, network = self._environment(installs), installs or self.config.network
        self.worktree.expect_changes()
        self.worktree.scratch.mkdir(parents=True, exist_ok=True)
        if self.isolation.bubblewrap:
            sandbox = Bubblewrap(self.isolation.bubblewrap, self.worktree)
            environment |= sandbox.variables(environment, installs or self.has_setup)
            argv = [*sandbox.prefix(network, " ".join([*argv, *environment.values()])), *argv]
        with nullcontext() if self.config.parallel else _one_at_a_time:
            return run_process(
                [*self._wrapper(network), *argv],
                folder=self.worktree.path / self.folder,
                environment=environment,
                timeout=timeout,
                max_output=_MAX_OUTPUT_BYTES,
                stdin=stdin,
                merge_stderr=merge_stderr,
            )

    def _wrapper(self, network: bool) -> list[str]:
        fields = {
            "worktree": self.worktree.path,
            "folder": self.worktree.path / self.folder,
            "scratch": self.worktree.scratch,
            "network": "host" if network else "none",
        }
        return [
            re.sub(r"\{(\w+)\}", lambda name: str(fields.get(name[1], name[0])), word)
            for word in self.isolation.wrapper
        ]

    def _environment(self, installs: bool) -> dict[str, str]:
        variables, root = dict(self.variables), self.worktree.path
        checkout, here = self.worktree.repo.root, root / self.folder
        paths = import_paths(checkout / self.folder, here) if self.folder else []
        searched = [*map(str, paths + import_paths(checkout, root)), variables.get("PYTHONPATH")]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, searched))
        variables["PYTEST_ADDOPTS"] = f"{_PYTEST_OPTIONS} {variables.get('PYTEST_ADDOPTS', '')}"
        if own := next(virtualenvs(here), None) or next(virtualenvs(root), None):
            variables["VIRTUAL_ENV"] = str(own)
            variables["PATH"] = f"{own / 'bin'}{os.pathsep}{variables.get('PATH', os.defpath)}"
            if not installs:
                # `uv run` would go to the network to fill an environment that already works.
                variables["UV_NO_SYNC"] = "1"
        return variables
