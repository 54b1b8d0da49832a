"""Text on its way to a terminal: never markup, escape codes or secrets."""

import re
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from plan_to_pr.core.secrets import redact_credentials
from plan_to_pr.core.text import printable

Part = str | tuple[str, str]
WIDEST = 100

# A word, which may hold a `command`, a [state], or a count such as "2 of 3 tasks".
_UNBROKEN = re.compile(r"(?:\d{1,9} (?:of \d{1,9} )?)?(?:`[^`]{1,400}`|\[[a-z ]{1,20}\]|\S)+")


def new_console(stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def styled(*parts: Part) -> Text:
    """Each part is text, or text and its style."""
    pairs = (part if isinstance(part, tuple) else (part, "") for part in parts)
    return Text.assemble(*((printable(redact_credentials(text)), style) for text, style in pairs))


def write(console: Console, text: Text, indent: int = 0, hang: int | None = 0) -> None:
    """Wrapped only at a terminal. `hang` indents the later lines; None leaves lines as they are."""
    for line in text.split("\n", allow_blank=True):
        breaks = []
        if console.is_terminal and hang is not None:
            breaks = list(_breaks(line.plain, min(console.width, WIDEST) - indent, hang))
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
