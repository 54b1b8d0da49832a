"""Progress on stderr: a live row for each ticket at a terminal, and plain lines elsewhere."""

import threading
import time
from typing import TYPE_CHECKING

from plan_to_pr.cli.progress_row import Row
from plan_to_pr.cli.terminal import Screen
from plan_to_pr.core.spend import Spend
from plan_to_pr.core.text import count, one_line

if TYPE_CHECKING:
    from rich.live import Live


class TerminalProgress:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._rows: dict[str, Row] = {}
        self._said: set[str] = set()
        self._lock = threading.RLock()
        self._live: Live | None = None
        self._closed = False

    def __enter__(self) -> None:
        """Leaving the block ends the display, whatever threads are still at work."""

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            # A spinner left on the screen would say that the work goes on.
            for row in self._rows.values():
                if not row.ended:
                    row.ended, row.ok, row.waiting_until = time.monotonic(), False, 0
                    row.activity = f"stopped: {row.activity}"
            self.settle()

    def settle(self) -> None:
        """Leave the rows as they are on the screen, so that other text can follow."""
        with self._lock:
            if self._live:
                self._live.stop()
                self._screen.write()
            self._live, self._rows = None, {}

    def note(self, text: str) -> None:
        self._once(("Note: ", "bold"), text)

    def warn(self, text: str) -> None:
        self._once(("Warning: ", "bold yellow"), text)

    def step(self, subject: str, activity: str, *, wait_seconds: float = 0) -> None:
        with self._lock:
            row = self._rows.setdefault(subject, Row())
            row.activity, row.waiting_until = one_line(activity), time.monotonic() + wait_seconds
            self._show(subject, row)

    def spent(self, subject: str, spend: Spend) -> None:
        with self._lock:
            cost = f"{count(spend.calls, 'call')}, {spend.cost()}" if spend.calls else ""
            self._rows.setdefault(subject, Row()).cost = cost

    def finish(self, subject: str, outcome: str, *, ok: bool) -> None:
        with self._lock:
            row = self._rows.setdefault(subject, Row())
            row.ended, row.ok = time.monotonic(), ok
            self.step(subject, outcome)

    def _once(self, label: tuple[str, str], text: str) -> None:
        with self._lock:
            if text not in self._said:
                self._said.add(text)
                self._screen.write(label, text, hang=len(label[0]))

    def _show(self, subject: str, row: Row) -> None:
        if self._closed:
            return
        console = self._screen.console
        if not (console and console.is_interactive):
            figures = ", ".join(filter(None, (row.elapsed(), row.cost)))
            self._screen.write(f"[{subject}] {row.doing()} ({figures})")
        elif self._live is None:
            from plan_to_pr.cli.live import show_live

            self._live = show_live(console, self._rows)
