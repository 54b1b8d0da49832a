"""Part of a file: its outline, and the passages that bear on the work."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from plan_to_pr.context.passages import lines_with
from plan_to_pr.context.syntax import Definition, parse
from plan_to_pr.context.terms import identifiers, joined, keywords, parts
from plan_to_pr.core.file_kinds import kind_of
from plan_to_pr.workspace.textfile import split_lines

GAP = "[…]\n"
_PASSAGE_LINES = 25
_WHOLE_DEFINITION_LINES = 150
_SIGNATURE_LINES = 12
_TAIL_LINES = 12
_HEADING = re.compile(r"#{1,4} \S|=+ \S|\[[\w.-]+\]$")
_UNDERLINE = re.compile(r"([=~^*-])\1{3,}\s*$")


class _Cut:
    """The lines chosen so far, which never outgrow the room."""

    def __init__(self, text: str, room: int) -> None:
        self.lines = split_lines(text)
        self._chosen: set[int] = set()
        self._room, self._used = room, len(GAP.encode())

    def take(self, span: range, share: float = 1) -> bool:
        """All of `span` or none, so long as the whole stays within this share of the room."""
        new = [n for n in span if 0 <= n < len(self.lines) and n not in self._chosen]
        size = sum(len(self.lines[n].encode()) for n in new)
        if new and not {new[0] - 1, new[-1] + 1} & self._chosen:
            size += len(GAP.encode())
        if self._used + size > self._room * share:
            return False
        self._used += size
        self._chosen.update(new)
        return True

    def take_while(self, numbers: Iterable[int], share: float = 1) -> None:
        for number in numbers:
            if not self.take(range(number, number + 1), share):
                return

    def text(self) -> str:
        shown = []
        for number, line in enumerate(self.lines):
            if number in self._chosen:
                shown.append(line)
            elif number == 0 or number - 1 in self._chosen:
                shown.append(GAP)
        return "".join(shown) if self._chosen else ""


def outline(path: str, text: str, room: int, focus: str) -> str:
    """Signatures or headings. If not all fit, those that the focus names, then the outermost."""
    cut = _Cut(text, room)
    _take_outline(cut, _landmarks(path, text), focus)
    return cut.text() or excerpt(path, text, room, focus)


def excerpt(path: str, text: str, room: int, focus: str) -> str:
    """The best passages, the start, where imports are, the end, where code is added, an outline."""
    cut = _Cut(text, room)
    count = len(cut.lines)
    if kind_of(path) == "changelog":
        # New entries go at the top, and the last few show the style.
        cut.take_while(range(count))
        return cut.text()
    landmarks = _landmarks(path, text)
    passages = _passages(text, count, landmarks, focus)
    for span in passages[:1]:
        if not cut.take(span, 0.7):
            cut.take_while(span, 0.7)
    opening = min((mark.first for mark in landmarks if mark.last > mark.first), default=20)
    cut.take_while(range(min(max(opening, 5), 80)), 0.8 if passages else 0.5)
    cut.take(range(count - _TAIL_LINES, count), 0.85)
    for span in passages[1:]:
        cut.take(span, 0.75)
    _take_outline(cut, landmarks, focus)
    for span in passages:
        cut.take(span)
    if not passages:
        cut.take_while(range(count))
    return cut.text()


def _landmarks(path: str, text: str) -> list[Definition]:
    if kind_of(path) in ("source", "test", "example"):
        return parse(path, text).definitions
    lines = text.split("\n")
    return [
        Definition(line, number, number, number)
        for number, (line, after) in enumerate(pairwise([*lines, ""]))
        if _HEADING.match(line) or (line.strip() and _UNDERLINE.match(after))
    ]


def _take_outline(cut: _Cut, landmarks: list[Definition], focus: str) -> None:
    words = set(keywords(focus))

    def importance(mark: Definition) -> tuple[bool, bool, int]:
        line = cut.lines[min(mark.first, len(cut.lines) - 1)]
        indent = len(line) - len(line.lstrip())
        is_class = indent == 0 and mark.body < mark.last - 20
        wanted = is_class or not words.isdisjoint(keywords(mark.name))
        return not wanted, mark.name.startswith("_"), indent

    marks = sorted(landmarks, key=importance)
    # Names first, so that long signatures do not crowd others out.
    for mark in marks:
        if importance(mark)[0] or not cut.take(_signature(cut, mark), 0.6):
            cut.take(range(mark.first, mark.first + 1))
    for mark in marks:
        cut.take(_signature(cut, mark))


def _signature(cut: _Cut, mark: Definition) -> range:
    """From its decorators to the line that opens its body."""
    first = mark.first
    while 0 < first <= len(cut.lines) and cut.lines[first - 1].lstrip().startswith(("@", "#[")):
        first -= 1
    head = cut.lines[mark.first : min(mark.body + 1, mark.first + _SIGNATURE_LINES)]
    opening = (n for n, line in enumerate(head) if line.rstrip().endswith((":", "{")))
    return range(first, mark.first + next(opening, 0) + 1)


def _passages(text: str, count: int, landmarks: list[Definition], focus: str) -> list[range]:
    """Best first: definitions, and runs of lines elsewhere."""
    named = set(identifiers(focus)) | set(keywords(focus))
    spans: list[tuple[range, bool]] = []
    position, end = 0, Definition("", count, count, count)
    marks = [*sorted(landmarks, key=lambda mark: mark.first), end]
    for mark, following in zip(marks, [*marks[1:], end], strict=True):
        if mark.first < position:
            continue
        starts = range(position, mark.first, _PASSAGE_LINES)
        spans += [(range(n, min(n + _PASSAGE_LINES, mark.first)), False) for n in starts]
        position = mark.first
        if mark.last > mark.first:
            # A class's members are passages of their own.
            position = min(mark.last + 1, following.first, mark.first + _WHOLE_DEFINITION_LINES)
            spans.append((range(mark.first, position), joined(parts(mark.name)) in named))
    spelled = re.findall(r"\w+(?:_\w+|[a-z][A-Z]\w*)", focus)
    hits = lines_with(
        text, dict.fromkeys([*map(str.lower, spelled[:30]), *keywords(focus)[:60]], 1)
    )
    found = [set[str]().union(*(hits.get(number, ()) for number in span)) for span, _ in spans]
    spread = Counter(word for words in found for word in words)
    scores = [
        math.fsum(math.log(1 + len(spans) / spread[word]) for word in words)
        * (2 if is_named else 1)
        / (1 + len(span) / 100)
        for words, (span, is_named) in zip(found, spans, strict=True)
    ]
    best = sorted(range(len(spans)), key=lambda number: -scores[number])
    return [spans[n][0] for n in best if scores[n] > scores[best[0]] / 5]
