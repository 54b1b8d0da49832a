"""The results, as Markdown and as JSON."""

import json
import os
import platform
import re
import socket
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    measure: str
    # By tool, ours first.
    figures: dict[str, float]
    ratio: float | None = None
    most_ratio: float | None = None
    most: float | None = None

    @property
    def result(self) -> str:
        value, limit = self.ratio, self.most_ratio
        if self.most is not None:
            value, limit = next(iter(self.figures.values())), self.most
        if limit is None:
            return ""
        return "not compared" if value is None else "met" if value <= limit else "missed"


def describe_machine(runs: int, load: float) -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    git = subprocess.check_output(["git", "--version"], text=True).split()[2]
    closed = [name for _, name in socket.if_nameindex()] == ["lo"]
    return (
        f"Median of {runs}. {len(os.sched_getaffinity(0))} cores of "
        f"{named[1] if named else platform.machine()}, load {load:.1f} at the start; "
        f"Python {platform.python_version()}, git {git}; "
        f"{'loopback only' if closed else 'NOT in a network namespace'}."
    )


def as_markdown(rows: Sequence[Row], tools: Sequence[str], machine: str) -> str:
    head = ["Measure", *tools, "Ratio", "At most", "Result"]
    lines = [head, ["---", *["--:"] * (len(tools) + 2), "---"]]
    for row in rows:
        figures = [_number(row.figures.get(tool)) for tool in tools]
        target = f"ratio {row.most_ratio:g}" if row.most_ratio else _number(row.most)
        ratio = "" if row.ratio is None else f"{row.ratio:.2f}"
        lines.append([row.measure, *figures, ratio, target, row.result])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{machine}"


def as_json(rows: Sequence[Row], machine: str) -> str:
    listed = [{**vars(row), "result": row.result} for row in rows]
    return json.dumps({"machine": machine, "rows": listed}, indent=2) + "\n"


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 50 or value == int(value) else f"{value:.2f}"
