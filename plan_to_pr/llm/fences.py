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


def fenced_blocks(text: str) -> Iterator[Fenced]:
    """A fence that names a language inside a block opens a nested one, as in a README."""
    label, language, fence, depth = "", "", "", 0
    content: list[str] = []
    for line in text.split("\n"):
        found = _FENCE.fullmatch(line)
        if depth == 0:
            if found:
                fence, language, depth, content = found[1], found[2].strip(), 1, []
            elif line.strip():
                label = line.strip()
            continue
        if found and found[1].startswith(fence):
            depth += 1 if found[2].strip() else -1
        if depth:
            content.append(line + "\n")
        else:
            yield Fenced(label, language, "".join(content), closed=True)
            label = ""
    if depth:
        yield Fenced(label, language, "".join(content), closed=False)
