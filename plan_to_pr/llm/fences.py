"""Markdown code fences in a reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_FENCE = re.compile(r"(`{3,}+|~{3,}+)[ \t]*+([^`\r]*+)\r?")


@dataclass(frozen=True)
class Fenced:
    # The last line of text above the block.
    label: str
    language: str
    content: str
    closed: bool
    # Line numbers from 0, fences included.
    lines: range


def fenced_blocks(text: str) -> Iterator[Fenced]:
    """A fence that names a language inside a block opens a nested one, as in a README."""
    label, language, fence, depth, start, crlf = "", "", "", 0, 0, False
    content: list[str] = []
    lines = text.split("\n")
    for number, line in enumerate(lines):
        found = _FENCE.fullmatch(line)
        if depth == 0:
            if found:
                fence, language, depth, content = found[1], found[2].strip(), 1, []
                start, crlf = number, line.endswith("\r")
            elif line.strip():
                label = line.strip()
            continue
        if found and found[1].startswith(fence):
            depth += 1 if found[2].strip() else -1
        if depth:
            content.append((line.removesuffix("\r") if crlf else line) + "\n")
        else:
            yield Fenced(label, language, "".join(content), True, range(start, number + 1))
            label = ""
    if depth:
        yield Fenced(label, language, "".join(content), False, range(start, len(lines)))
