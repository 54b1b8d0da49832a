"""Text on its way to a terminal or a pipe: never markup, escape codes or secrets."""

import io
import os
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from plan_to_pr.core.secrets import redact_credentials
from plan_to_pr.core.text import printable

if TYPE_CHECKING:
    from rich.console import Console

# Text, or text and its style.
Part = str | tuple[str, str]


def harmless(*parts: Part) -> list[tuple[str, str]]:
    pairs = (part if isinstance(part, tuple) else (part, "") for part in parts)
    return [(printable(redact_credentials(text)), style) for text, style in pairs]


class Screen:
    """One of our two streams. rich is slow to import, so a pipe does without it."""

    def __init__(self, stream: TextIO | None) -> None:
        # Python gives None for a stream that was closed when it started.
        self._stream = stream or io.StringIO()
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")

    @cached_property
    def console(self) -> "Console | None":
        """None where text is plain."""
        if not (self._stream.isatty() or {"FORCE_COLOR", "TTY_COMPATIBLE"} & set(os.environ)):
            return None
        from rich.console import Console

        console = Console(
            file=self._stream, markup=False, emoji=False, highlight=False, soft_wrap=True
        )
        return console if console.is_terminal else None

    def write(self, *parts: Part, indent: int = 0, hang: int | None = 0) -> None:
        """Wrapped only at a terminal. `hang` indents the later lines; None turns wrapping off."""
        if self.console:
            from plan_to_pr.cli.wrapping import write_wrapped

            write_wrapped(self.console, harmless(*parts), indent, hang)
        else:
            lines = "".join(text for text, _ in harmless(*parts)).split("\n")
            self.write_plain("".join(f"{' ' * indent}{line}".rstrip() + "\n" for line in lines))

    def prompt(self, question: str) -> None:
        if self.console:
            self.console.print(question, style="bold", end=" ")
        else:
            self.write_plain(f"{question} ")

    def write_plain(self, text: str) -> None:
        self._stream.write(text)
        self._stream.flush()
