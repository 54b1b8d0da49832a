"""Markdown code fences in a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_FENCE = re.compile(r"(?m)^(`{3,}+|~{3,}+)([^`\r\n]*+)(\r?)$")


@dataclass(frozen=True)
class Fenced:
    # The last line of text above the block.
    label: str
    language: str
    content: str
    closed: bool
    # Offsets in the text, fences included.
    start: int
    end: int


def fenced_blocks(text: str) -> Iterator[Fenced]:
    fences, end = _FENCE.finditer(text), 0
    for opening in fences:
        label = text[end : opening.start()].rstrip().rpartition("\n")[2].strip()
        closing = _closing(opening, fences)
        content = text[opening.end() + 1 : closing.start() if closing else None]
        if opening[3]:
            content = content.replace("\r\n", "\n")
        end = closing.end() if closing else len(text)
        yield Fenced(label, opening[2].strip(), content, bool(closing), opening.start(), end)


def _closing(opening: re.Match[str], fences: Iterator[re.Match[str]]) -> re.Match[str] | None:
    """A fence that names a language inside a block opens a nested one, as in a README."""
    depth, marks = 1, opening[1]
    for fence in fences:
        if fence[1].startswith(marks):
            depth += 1 if fence[2].strip() else -1
        if not depth:
            return fence
    return None
