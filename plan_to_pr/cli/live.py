"""Progress on stderr: a live row for each ticket at a terminal, and plain lines elsewhere."""

import threading
import time
from dataclasses import dataclass, field
from typing import cast

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from plan_to_pr.cli.terminal import WIDEST, styled, write
from plan_to_pr.core.spend import Spend
from plan_to_pr.core.text import count, one_line


@dataclass
class _Row:
    started: float = field(default_factory=time.monotonic)
    activity: str = "starting"
    waiting_until: float = 0
    cost: str = ""
    ended: float | None = None
    ok: bool = True

    def elapsed(self) -> str:
        seconds = int((self.ended or time.monotonic()) - self.started)
        return f"{seconds // 60}:{seconds % 60:02}"

    def doing(self) -> str:
        left = self.waiting_until - time.monotonic()
        return f"{self.activity} in {left:.0f} s" if left > 0 else self.activity


class TerminalProgress:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._rows: dict[str, _Row] = {}
        self._said: set[str] = set()
        self._lock = threading.RLock()
        self._live: Live | None = None
        self._spinner = Spinner("dots", style="cyan")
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
                self._console.print()
            self._live, self._rows = None, {}

    def note(self, text: str) -> None:
        self._once(("Note: ", "bold"), text)

    def warn(self, text: str) -> None:
        self._once(("Warning: ", "bold yellow"), text)

    def step(self, subject: str, activity: str, *, wait_seconds: float = 0) -> None:
        with self._lock:
            row = self._rows.setdefault(subject, _Row())
            row.activity, row.waiting_until = one_line(activity), time.monotonic() + wait_seconds
            self._show(subject, row)

    def spent(self, subject: str, spend: Spend) -> None:
        with self._lock:
            cost = f"{count(spend.calls, 'call')}, {spend.cost()}" if spend.calls else ""
            self._rows.setdefault(subject, _Row()).cost = cost

    def finish(self, subject: str, outcome: str, *, ok: bool) -> None:
        with self._lock:
            row = self._rows.setdefault(subject, _Row())
            row.ended, row.ok = time.monotonic(), ok
            self.step(subject, outcome)

    def _once(self, label: tuple[str, str], text: str) -> None:
        with self._lock:
            if text not in self._said:
                self._said.add(text)
                write(self._console, styled(label, text), hang=len(label[0]))

    def _show(self, subject: str, row: _Row) -> None:
        if self._closed:
            return
        if not self._console.is_interactive:
            figures = ", ".join(filter(None, (row.elapsed(), row.cost)))
            write(self._console, styled(f"[{subject}] {row.doing()} ({figures})"))
        elif self._live is None:
            self._live = Live(
                console=self._console,
                get_renderable=self._table,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start(refresh=True)

    def _table(self) -> Table:
        table = Table.grid(padding=(0, 2), expand=True)
        table.width = min(self._console.width, WIDEST)
        for ratio in (None, 1, None, None):
            table.add_column(no_wrap=True, ratio=ratio)
        for subject, row in list(self._rows.items()):
            mark = styled(("✓", "green") if row.ok else ("✗", "red"))
            spinning = cast(Text, self._spinner.render(time.monotonic()))
            table.add_row(
                (mark if row.ended else spinning) + styled(" ", (subject, "bold")),
                styled(row.doing()),
                styled((row.elapsed(), "dim")),
                styled((row.cost, "dim")),
            )
        return table
