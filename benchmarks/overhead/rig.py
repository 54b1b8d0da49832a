"""Where the tools run: a home of their own, fresh clones and the scripted server."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.overhead.server import ModelServer

_METER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("meter.py"))]
_GIT_CONFIG = """\
[user]
name = Benchmark
email = benchmark@example.invalid
[init]
defaultBranch = main
"""


class FailedRun(Exception):
    """A run that did not do its job gives no figure."""


@dataclass(frozen=True)
class Cost:
    cpu: float = 0
    wall: float = 0
    memory: float = 0
    calls: float = 0
    characters: float = 0

    def then(self, later: "Cost") -> "Cost":
        sums = {name: value + getattr(later, name) for name, value in vars(self).items()}
        return replace(Cost(**sums), memory=max(self.memory, later.memory))


class Rig:
    def __init__(self, scratch: Path, server: ModelServer) -> None:
        self.scratch, self.server, self.home = scratch, server, scratch / "home"
        self.home.mkdir()
        (self.home / ".gitconfig").write_text(_GIT_CONFIG)
        # Nothing else is inherited, so no real key, proxy or config reaches a tool.
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(scratch),
            "OPENAI_API_KEY": "unused",
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_BASE": server.url,
        }

    def measure(
        self, command: Sequence[str], folder: Path, variables: Mapping[str, str]
    ) -> tuple[Cost, str]:
        """What the command used, and its stdout."""
        result, earlier = self.scratch / "used.json", len(self.server.prompt_sizes)
        output = self._run([*_METER, str(result), *command], folder, variables)
        sizes = self.server.prompt_sizes[earlier:]
        used = json.loads(result.read_text())
        return Cost(**used, calls=len(sizes), characters=sum(sizes)), output

    def git(self, folder: Path, *args: str, stdin: str = "") -> str:
        return self._run(["git", *args], folder, {}, stdin)

    @contextmanager
    def clone(self, source: Path) -> Iterator[Path]:
        """With no remote, and so nothing to fetch or push."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            self.git(self.scratch, "clone", "--quiet", str(source), name)
            self.git(Path(name), "remote", "remove", "origin")
            yield Path(name)

    def _run(
        self, command: Sequence[str], folder: Path, variables: Mapping[str, str], stdin: str = ""
    ) -> str:
        environment = {**self._environment, **variables}
        done = subprocess.run(
            command, cwd=folder, env=environment, input=stdin, capture_output=True, text=True
        )
        if done.returncode:
            said = (done.stdout + done.stderr)[-3000:]
            raise FailedRun(f"`{' '.join(command)}` exited {done.returncode}:\n{said}")
        return done.stdout
