"""Reports that the control plane has not acknowledged yet: one locked file for each run."""

import os
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import platformdirs
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.text import digest
from plan_to_pr.governance.protocol import CallReport, RunEnd, RunRequest


class Unsent(BaseModel):
    version: Literal[1] = 1
    token_digest: str
    run: RunRequest
    calls: list[CallReport] = []
    end: RunEnd | None = None


class Outbox:
    """A run holds its file's lock while it lives, so a free lock means that it is over."""

    def __init__(self, url: str, root: Path | None = None) -> None:
        state = os.environ.get("XDG_STATE_HOME") or platformdirs.user_state_dir()
        self.folder = (root or Path(state, "plan-to-pr", "outbox")) / digest(url)[:16]
        self._locks: dict[str, FileLock] = {}

    def save(self, unsent: Unsent) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._hold(unsent.run.id, wait_seconds=-1)
        write_atomically(self._path(unsent.run.id), unsent.model_dump_json())

    def remove(self, run_id: str) -> None:
        if run_id in self._locks:
            self._path(run_id).unlink(missing_ok=True)

    def release(self, run_id: str) -> None:
        if lock := self._locks.pop(run_id, None):
            lock.release()
            if not self._path(run_id).exists():
                with suppress(OSError):
                    Path(lock.lock_file).unlink()

    def left_behind(self) -> Generator[Unsent, None, None]:
        """Each is locked while the caller has it. Unreadable files stay for a later release."""
        for path in sorted(self.folder.glob("*.json")):
            if path.stem in self._locks:
                continue
            try:
                self._hold(path.stem, wait_seconds=0)
                yield Unsent.model_validate_json(path.read_bytes())
            except (Timeout, OSError, ValidationError):
                continue
            finally:
                self.release(path.stem)

    def _hold(self, run_id: str, wait_seconds: float) -> None:
        if run_id not in self._locks:
            lock = FileLock(self.folder / f"{run_id}.lock", thread_local=False)
            lock.acquire(wait_seconds)
            self._locks[run_id] = lock

    def _path(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.json"
