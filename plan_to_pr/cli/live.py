"""The rows of progress, redrawn in place at a terminal."""

import time
from collections.abc import Mapping
from typing import cast

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from plan_to_pr.cli.progress_row import Row
from plan_to_pr.cli.terminal import Part, harmless
from plan_to_pr.cli.wrapping import WIDEST


def show_live(console: Console, rows: Mapping[str, Row]) -> Live:
    """It follows `rows` until it is stopped."""
    spinner = Spinner("dots", style="cyan")
    live = Live(
        console=console,
        get_renderable=lambda: _table(rows, min(console.width, WIDEST), spinner),
        redirect_stdout=False,
        redirect_stderr=False,
    )
    live.start(refresh=True)
    return live


def _table(rows: Mapping[str, Row], width: int, spinner: Spinner) -> Table:
    table = Table.grid(padding=(0, 2), expand=True)
    table.width = width
    for ratio in (None, 1, None, None):
        table.add_column(no_wrap=True, ratio=ratio)
    for subject, row in list(rows.items()):
        mark = _styled(("✓", "green") if row.ok else ("✗", "red"))
        spinning = cast(Text, spinner.render(time.monotonic()))
        table.add_row(
            (mark if row.ended else spinning) + _styled(" ", (subject, "bold")),
            _styled(row.doing()),
            _styled((row.elapsed(), "dim")),
            _styled((row.cost, "dim")),
        )
    return table


def _styled(*parts: Part) -> Text:
    return Text.assemble(*harmless(*parts))
