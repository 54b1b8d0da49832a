"""Styled lines that fit a terminal."""

import re
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

WIDEST = 100

# A word, which may hold a `command`, a [state], or a count such as "2 of 3 tasks".
_UNBROKEN = re.compile(r"(?:\d{1,9} (?:of \d{1,9} )?)?(?:`[^`]{1,400}`|\[[a-z ]{1,20}\]|\S)+")


def write_wrapped(
    console: Console, parts: list[tuple[str, str]], indent: int, hang: int | None
) -> None:
    room = min(console.width, WIDEST) - indent
    for line in Text.assemble(*parts).split("\n", allow_blank=True):
        breaks = [] if hang is None else list(_breaks(line.plain, room, hang))
        for number, piece in enumerate(line.divide(breaks)):
            shifted = Text(" " * (indent + ((hang or 0) if number else 0))) + piece
            shifted.rstrip()
            console.print(shifted)


def _breaks(line: str, width: int, hang: int) -> Iterator[int]:
    """Never inside a path or a `command`, so that each can be copied whole."""
    start, room = 0, width
    for word in _UNBROKEN.finditer(line):
        # The first `hang` columns are a label, which keeps its first word.
        if word.start() > max(start, hang) and cell_len(line[start : word.end()]) > room:
            start, room = word.start(), width - hang
            yield start
