"""Text on its way to a terminal: never markup, escape codes or secrets."""

from rich.console import Console
from rich.text import Text

from plan_to_pr.core.secrets import redact_credentials
from plan_to_pr.core.text import printable

Part = str | tuple[str, str]


def new_console(stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def styled(*parts: Part) -> Text:
    """Each part is text, or text and its style."""
    pairs = (part if isinstance(part, tuple) else (part, "") for part in parts)
    return Text.assemble(*((printable(redact_credentials(text)), style) for text, style in pairs))


def write(console: Console, text: Text, indent: int = 0, wrap: bool = False) -> None:
    """Only prose is wrapped, and only at a terminal, so that paths and commands stay whole."""
    if wrap and console.is_terminal:
        lines = text.wrap(console, max(20, min(console.width, 100) - indent))
    else:
        lines = text.split("\n", allow_blank=True)
    for line in lines:
        shifted = Text(" " * indent) + line
        shifted.rstrip()
        console.print(shifted)
