"""Run a program with a deadline and capped output, and leave none of its children behind."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from plan_to_pr.core.disk import require_room
from plan_to_pr.core.errors import Interrupted

# Someone who pressed Ctrl-C because origin hangs must not wait for origin again.
_LONGEST_CLEAN_UP_SECONDS = 20

_interrupted = threading.Event()
_cleaning = threading.local()
_running_groups: set[int] = set()
_attached: set[subprocess.Popen[bytes]] = set()


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes
    ended_for: Literal["time", "output"] | None = None


def interrupt_everything() -> None:
    """End every running program, and make every thread's next wait raise `Interrupted`."""
    _interrupted.set()
    for group in list(_running_groups):
        _end_group(group)
    for process in list(_attached):
        _terminate(process)


@contextmanager
def cleaning_up() -> Iterator[None]:
    """Lets this thread run programs after an interrupt, to give back what it holds."""
    _cleaning.active = True
    try:
        yield
    finally:
        _cleaning.active = False


def pause(seconds: float = 0) -> None:
    if _interrupted.wait(seconds) and not getattr(_cleaning, "active", False):
        raise Interrupted


@contextmanager
def attached(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """An interrupt ends the program, so that nothing stays waiting for it."""
    _attached.add(process)
    try:
        pause()
        yield
    finally:
        _attached.discard(process)


def communicate(process: subprocess.Popen[bytes], timeout: float | None, stdin: bytes) -> Finished:
    """For a program that shares our terminal. It gets SIGTERM, so that it can drop its locks."""
    if getattr(_cleaning, "active", False):
        timeout = _LONGEST_CLEAN_UP_SECONDS
    try:
        with attached(process):
            stdout, stderr = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        return Finished(1, b"", b"", "time")
    finally:
        _terminate(process)
    pause()
    return Finished(process.returncode, stdout, stderr)


def run_process(
    argv: Sequence[str],
    *,
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
    max_output: int,
    stdin: bytes = b"",
    merge_stderr: bool = False,
) -> Finished:
    pause()
    require_room(temporary := tempfile.gettempdir())
    # Files, not pipes: a background child that keeps a pipe open would hang the read.
    with (
        tempfile.TemporaryFile() as source,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        source.write(stdin)
        source.seek(0)
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env=environment,
            stdin=source,
            stdout=out,
            stderr=out if merge_stderr else err,
            start_new_session=True,
        )
        _running_groups.add(process.pid)
        try:
            ended_for = _watch(process, timeout, max_output, (out, err))
        finally:
            _end_group(process.pid)
            process.wait()
            _running_groups.discard(process.pid)
        pause()
        # Its output may have been cut short, or the disk may be why it failed.
        require_room(temporary, least_bytes=1)
        if process.returncode and not ended_for:
            require_room(temporary, folder)
        out.seek(0)
        err.seek(0)
        return Finished(process.returncode, out.read(max_output), err.read(max_output), ended_for)


def _watch(
    process: subprocess.Popen[bytes], timeout: float, max_output: int, outputs: Sequence[IO[bytes]]
) -> Literal["time", "output"] | None:
    deadline = time.monotonic() + timeout
    while True:
        pause()
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.01)
        if any(os.fstat(output.fileno()).st_size > max_output for output in outputs):
            return "output"
        if process.returncode is not None:
            return None
        if time.monotonic() > deadline:
            return "time"


def _terminate(process: subprocess.Popen[bytes]) -> None:
    """With what it has started, where /proc tells: an ssh that hangs would outlive its git."""
    family = [process.pid] if process.poll() is None else []
    for parent in family:
        with suppress(OSError):
            for listing in Path(f"/proc/{parent}/task").glob("*/children"):
                family += map(int, listing.read_bytes().split())
    for member in family:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(member, signal.SIGTERM)


def _end_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
