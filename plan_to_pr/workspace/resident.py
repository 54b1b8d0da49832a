"""A git command that stays running and answers many questions, as starting git is the cost."""

import os
import subprocess
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar

from plan_to_pr.core.process import attached, pause
from plan_to_pr.workspace.git import Git, Started, failure

Answer = TypeVar("Answer")


class Resident:
    """Started at the first question, and again after a failure. Threads can share it."""

    def __init__(self, git: Git, *arguments: str) -> None:
        self._git, self._arguments = git, arguments
        self._lock = threading.Lock()
        self._running: _Running | None = None

    def ask(self, question: bytes, read: Callable[[IO[bytes]], Answer]) -> Answer:
        """`read` takes exactly one answer from the stream, or raises `EOFError`."""
        with self._lock:
            # Put back only after a whole answer, so that none is ever read for another question.
            running, self._running = self._running, None
            if running is None or not running.is_usable():
                running = _Running(self._git.start(*self._arguments))
            try:
                with attached(running.process):
                    answer = running.ask(question, read)
            except (EOFError, BrokenPipeError):
                code, complaints = running.process.wait(), running.complaints()
                pause()
                command = self._arguments[0]
                result = self._git.result_of(command, code, b"", complaints)
                raise failure(command, result) from None
            self._running = running
            return answer


def read_line(stream: IO[bytes]) -> str:
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return os.fsdecode(line[:-1])


class _Running:
    def __init__(self, started: Started) -> None:
        self.process = started.process
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self._questions, self._answers = self.process.stdin, self.process.stdout
        self._stderr = self.process.stderr
        os.set_blocking(self._stderr.fileno(), False)
        self._owner = os.getpid()
        weakref.finalize(self, _stop, started, self._owner)

    def is_usable(self) -> bool:
        """A forked copy of us must not talk into its parent's pipes."""
        return self._owner == os.getpid() and self.process.poll() is None

    def ask(self, question: bytes, read: Callable[[IO[bytes]], Answer]) -> Answer:
        self._questions.write(question)
        self._questions.flush()
        answer = read(self._answers)
        # Unread warnings would fill the pipe, and stop git.
        self.complaints()
        return answer

    def complaints(self) -> bytes:
        return self._stderr.read() or b""


def _stop(started: Started, owner: int) -> None:
    process: subprocess.Popen[bytes] = started.process
    if owner == os.getpid():
        process.terminate()
        process.wait()
    for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
        with suppress(BrokenPipeError):
            pipe.close()
