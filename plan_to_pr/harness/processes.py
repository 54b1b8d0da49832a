"""Many short processes at once, from one thread, so that forking is safe.

A job is a generator: it yields each `Launch` and is sent how that process ended.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

_MAX_OUTPUT_BYTES = 8_000_000
# Outlives even a SIGKILL of ours: at the end of its input it ends the groups last named to it.
# A line names them all, or with a + adds one.
_JANITOR = """
while read -r line; do
  case $line in +*) groups="$groups ${line#+}" ;; *) groups=$line ;; esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
chmod -R u+rwX "$0"; rm -rf "$0"
"""


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    timeout: float
    stdin: str = ""
    # If set, this runs in a fork of our process in place of a program, and gives the exit code.
    forked: Callable[[], int] | None = None


@dataclass(frozen=True)
class Ended:
    code: int
    stdout: str
    stderr: str
    seconds: float = 0
    # Why it has no exit code of its own.
    trouble: str = ""
    hung: bool = False


Result = TypeVar("Result")
Steps = Generator[Launch, Ended, Result]
# A job is given a folder that no other running job has.
Job = Callable[[Path], Steps[Result]]


class _Child:
    def __init__(self, launch: Launch, enrol: Callable[[], None]) -> None:
        """`enrol` runs in the new process, before its program."""
        self._enrol = enrol
        self._timeout, self.started = launch.timeout, time.monotonic()
        self._streams = [tempfile.TemporaryFile(buffering=0) for _ in range(3)]  # noqa: SIM115
        self._streams[0].write(launch.stdin.encode(errors="surrogateescape"))
        self._streams[0].seek(0)
        self._process: subprocess.Popen[bytes] | None = None
        self.pid, self._trouble = 0, ""
        try:
            self.pid = self._fork(launch, launch.forked) if launch.forked else self._spawn(launch)
        except (OSError, ValueError) as error:
            self._trouble = (
                f"{launch.argv[0]} cannot be started: {getattr(error, 'strerror', error)}"
            )

    def _spawn(self, launch: Launch) -> int:
        stdin, stdout, stderr = self._streams
        self._process = subprocess.Popen(
            launch.argv,
            cwd=launch.folder,
            env=launch.environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
            preexec_fn=self._enrol,
        )
        return self._process.pid

    def _fork(self, launch: Launch, body: Callable[[], int]) -> int:
        if pid := os.fork():
            return pid
        code = 1
        try:
            os.setsid()
            self._enrol()
            for number, stream in enumerate(self._streams):
                os.dup2(stream.fileno(), number)
            os.closerange(3, 1024)
            os.chdir(launch.folder)
            os.environ.clear()
            os.environ.update(launch.environment)
            sys.argv = list(launch.argv)
            code = body()
        finally:
            os._exit(code)

    def poll(self) -> Ended | None:
        if self._trouble:
            return self._ended(127, self._trouble)
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        if pid:
            self._kill_group()
            return self._ended(os.waitstatus_to_exitcode(status))
        if time.monotonic() - self.started > self._timeout:
            return self.end(f"it was ended after {self._timeout:.3g} s")
        if any(
            os.fstat(stream.fileno()).st_size > _MAX_OUTPUT_BYTES for stream in self._streams[1:]
        ):
            return self.end("it was ended for printing over 8 MB")
        return None

    def end(self, why: str) -> Ended:
        if self.pid:
            self._kill_group()
            with suppress(ChildProcessError):
                # A fork that has only just begun leads no group yet.
                if not os.waitpid(self.pid, os.WNOHANG)[0]:
                    os.kill(self.pid, signal.SIGKILL)
                    os.waitpid(self.pid, 0)
        return self._ended(-signal.SIGKILL, why, hung=True)

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)

    def _ended(self, code: int, trouble: str = "", hung: bool = False) -> Ended:
        if self._process:
            self._process.returncode = code
        texts = []
        for stream in self._streams:
            with stream:
                stream.seek(0)
                raw = stream.read(_MAX_OUTPUT_BYTES)
            texts.append(raw.decode(errors="replace").replace("\r\n", "\n"))
        return Ended(code, texts[1], texts[2], time.monotonic() - self.started, trouble, hung)


class Pool:
    """Owns a scratch folder and the running processes. Neither outlasts it."""

    def __init__(self, width: int | None) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self._width = width or cores or 1
        self._running: dict[Path, tuple[int, Steps[Any], _Child]] = {}

    def __enter__(self) -> "Pool":
        self.scratch = Path(tempfile.mkdtemp(prefix="plan-to-pr-gates-")).resolve()
        self._janitor = subprocess.Popen(
            [shutil.which("sh") or "/bin/sh", "-c", _JANITOR, self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        return self

    def __exit__(self, *_: object) -> None:
        while self._running:
            self._running.popitem()[1][2].end("interrupted")
        self._tell_janitor()
        self._janitor.communicate()

    def run(self, jobs: Iterable[Job[Result]]) -> list[Result]:
        """The results, in the jobs' order."""
        results: dict[int, Result] = {}
        free = [self.scratch / f"slot-{number}" for number in reversed(range(self._width))]

        def advance(slot: Path, index: int, steps: Steps[Result], ended: Ended | None) -> None:
            try:
                launch = steps.send(ended) if ended else next(steps)
                self._running[slot] = (index, steps, _Child(launch, self._enrol))
            except StopIteration as done:
                results[index] = done.value
                free.append(slot)
            self._tell_janitor()

        for index, job in enumerate(jobs):
            while not free:
                advance(*self._next_to_end())
            slot = free.pop()
            slot.mkdir(exist_ok=True)
            advance(slot, index, job(slot), None)
        while self._running:
            advance(*self._next_to_end())
        return [results[index] for index in sorted(results)]

    def _next_to_end(self) -> tuple[Path, int, Steps[Any], Ended]:
        while True:
            for slot, (index, steps, child) in self._running.items():
                if ended := child.poll():
                    del self._running[slot]
                    return slot, index, steps, ended
            youngest = max(child.started for _, _, child in self._running.values())
            time.sleep(min(0.05, 0.0005 + (time.monotonic() - youngest) / 10))

    def _enrol(self) -> None:
        """A child names itself, since we may be killed before we can name it."""
        if self._janitor.stdin:
            os.write(self._janitor.stdin.fileno(), b"+%d\n" % os.getpid())

    def _tell_janitor(self) -> None:
        groups = " ".join(str(child.pid) for _, _, child in self._running.values() if child.pid)
        if self._janitor.stdin:
            self._janitor.stdin.write(f"{groups}\n".encode())
