"""Find the one place in a file that an edit means."""

import difflib
import heapq
from collections import Counter

from plan_to_pr.core.edits import Replacement
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.text import shorten, words_in

_MOST_LINES_SHOWN = 12
_DEEPEST_INDENT = 200
_MOST_LINES_COMPARED = 100


def replace_once(path: str, text: str, edit: Replacement) -> str:
    """Try whole lines, then lines whatever their indentation, then part of a line."""
    if not edit.find.strip():
        if text.strip():
            raise UnusableReply(f"{path}: a FIND is empty. Quote lines that are in the file.")
        return edit.replace
    ends_bare = not text.endswith("\n")
    ended = text + "\n" if ends_bare else text
    at = _only_offset(path, text, "\n" + ended, "\n" + edit.find.removesuffix("\n") + "\n")
    if at is not None:
        after = at + len(edit.find.removesuffix("\n")) + 1
        inserted = edit.replace.removesuffix("\n") + "\n" if edit.replace else ""
        result = ended[:at] + inserted + ended[after:]
        return result.removesuffix("\n") if ends_bare else result

    lines = ended[:-1].split("\n")
    wanted, new = _without_blank_edges(
        edit.find.removesuffix("\n").split("\n"),
        edit.replace.removesuffix("\n").split("\n") if edit.replace else [],
    )
    stripped = _stripped(lines)
    at = _only_offset(path, text, stripped, _stripped(wanted))
    if at is None:
        return _replace_fragment(path, text, lines, wanted, new)
    first = stripped.count("\n", 0, at)
    place = slice(first, first + len(wanted))
    lines[place] = _reindented(new, wanted, lines[place])
    return "\n".join(lines) + ("" if ends_bare or not lines else "\n")


def _stripped(lines: list[str]) -> str:
    return "\n" + "\n".join(map(str.strip, lines)) + "\n"


def _only_offset(path: str, text: str, haystack: str, needle: str) -> int | None:
    first = haystack.find(needle)
    if first < 0:
        return None
    second = haystack.find(needle, first + 1)
    if second < 0:
        return first
    real = text.removesuffix("\n").split("\n")
    places = [haystack.count("\n", 0, offset) for offset in (first, second)]
    shown = "\n...\n".join(_numbered(real, at - 2, needle.count("\n") + 3) for at in places)
    raise UnusableReply(
        f"{path}: the text to find occurs more than once. Add neighbouring lines to the FIND "
        f"until it is unique. The first two places:\n{shown}"
    )


def _replace_fragment(
    path: str, text: str, lines: list[str], wanted: list[str], new: list[str]
) -> str:
    fragment = "\n".join(wanted)
    at = _only_offset(path, text, text, fragment)
    # Half a word is no match: `limit = 1` is not in `limit = 10`.
    if at is not None and not (_splits_word(text, at) or _splits_word(text, at + len(fragment))):
        return text[:at] + "\n".join(new) + text[at + len(fragment) :]
    raise UnusableReply(
        f"{path}: the text to find is not in the file:\n{_quoted(wanted)}\n"
        f"The nearest real lines:\n{_numbered(lines, _nearest(lines, wanted), len(wanted) + 2)}"
    )


def _splits_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].replace("_", "a").isalnum()


def _without_blank_edges(wanted: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    filled = [index for index, line in enumerate(wanted) if line.strip()]
    start, end = 0, len(new)
    while start < min(filled[0], end) and not new[start].strip():
        start += 1
    while len(new) - end < len(wanted) - 1 - filled[-1] and end > start:
        if new[end - 1].strip():
            break
        end -= 1
    return wanted[filled[0] : filled[-1] + 1], new[start:end]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _reindented(new: list[str], wanted: list[str], real: list[str]) -> list[str]:
    """Shift the replacement as the quoted lines were shifted, and keep repeated lines' bytes."""
    levels: dict[str, str] = {}
    for quoted, actual in zip(wanted, real, strict=True):
        if quoted.strip():
            levels.setdefault(_indent(quoted)[:_DEEPEST_INDENT], _indent(actual)[:_DEEPEST_INDENT])
    first = next((line for line in new if line.strip()), "")
    if _indent(first) == _indent(real[0]) != _indent(wanted[0]):
        return new
    unchanged = dict(zip(wanted, real, strict=True))
    deepest_first = sorted(levels, key=len, reverse=True)[:20]
    # Spaces were quoted where the file has tabs: this many make one.
    tab = next((len(q) // len(a) for q, a in levels.items() if set(a) == {"\t"} and " " in q), 0)
    surplus = 0 if tab else len(_indent(wanted[0])) - len(_indent(real[0]))
    shifted = []
    for line in new:
        level = next((level for level in deepest_first if line.startswith(level)), None)
        if line in unchanged or not line.strip():
            shifted.append(unchanged.get(line, line))
        elif level is None:
            shifted.append(line[min(max(surplus, 0), len(_indent(line))) :])
        else:
            shifted.append(levels[level] + line[len(level) :])
    if tab:
        return [_indent(line).replace(" " * tab, "\t") + line.lstrip() for line in shifted]
    return shifted


def _nearest(lines: list[str], wanted: list[str]) -> int:
    """Where the quoted lines most likely start: each one votes through its closest real line."""
    places = {line.strip()[:100]: index for index, line in enumerate(lines)}
    words = {line: words_in(line) for line in places}
    votes: Counter[int] = Counter()
    for offset, line in enumerate(quoted.strip()[:100] for quoted in wanted[:4]):
        # difflib is slow, so it sees only the lines that differ by the fewest words.
        own = words_in(line)
        distance = {real: len(own ^ theirs) - len(own & theirs) for real, theirs in words.items()}
        likely = heapq.nsmallest(_MOST_LINES_COMPARED, distance, key=distance.__getitem__)
        for match in difflib.get_close_matches(line, likely, 1, 0.5):
            votes[places[match] - offset] += len(match)
    return votes.most_common(1)[0][0] - 1 if votes else 0


def _numbered(lines: list[str], start: int, length: int) -> str:
    start = max(start, 0)
    shown = lines[start : start + min(length, _MOST_LINES_SHOWN)]
    return "\n".join(f"{start + n + 1:>5}| {shorten(line, 200)}" for n, line in enumerate(shown))


def _quoted(lines: list[str]) -> str:
    return "\n".join(f"     | {shorten(line, 200)}" for line in lines[:_MOST_LINES_SHOWN])
