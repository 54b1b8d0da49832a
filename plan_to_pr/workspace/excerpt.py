"""Cut a long log down to its failures."""

import re

from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import printable, shorten

_EXCERPT_CHARACTERS = 6000
# At each end of a log. Searching millions would take minutes.
_LINES_SEARCHED = 250_000
# A test runner's own marks come first, since the program's log may be full of errors too.
_FAILURES = (
    re.compile(r"^E  |^_{3,} .* _{3,}$|\bFAIL|AssertionError|^panic|panicked|^\s*not ok|[✕✖●⎯]"),
    re.compile(r"Traceback|\bERROR\b|Error\b|Exception\b|\berror[:\[ ]"),
)


def failure_excerpt(output: str) -> str:
    """The lines around the first failures, and the summary at the end."""
    lines = printable(redact(output).replace("\r\n", "\n").replace("\r", "\n")).strip().split("\n")
    numbers = range(len(lines))
    searched = sorted({*numbers[:_LINES_SEARCHED], *numbers[-_LINES_SEARCHED:]})
    for index in searched:
        lines[index] = shorten(lines[index], 400)
    if sum(map(len, lines)) + len(lines) <= _EXCERPT_CHARACTERS:
        return "\n".join(lines)
    chosen: set[int] = set()
    room = _EXCERPT_CHARACTERS

    def take(indexes: range, leave: int) -> bool:
        nonlocal room
        for index in indexes:
            if 0 <= index < len(lines) and index not in chosen:
                if room - len(lines[index]) - 1 < leave:
                    return False
                chosen.add(index)
                room -= len(lines[index]) + 1
        return True

    last = len(lines) - 1
    take(range(last, last - 15, -1), leave=_EXCERPT_CHARACTERS * 3 // 4)
    for pattern in _FAILURES:
        for index in searched:
            if pattern.search(lines[index]) and not take(range(index - 6, index + 10), leave=0):
                break
    if len(chosen) <= 15:
        take(range(last, last - 60, -1), leave=0)
    return _with_gaps(lines, chosen)


def _with_gaps(lines: list[str], chosen: set[int]) -> str:
    parts, previous = [], -1
    for index in sorted(chosen):
        if index > previous + 1:
            parts.append(f"[{index - previous - 1:,} lines left out]")
        parts.append(lines[index])
        previous = index
    return "\n".join(parts)
