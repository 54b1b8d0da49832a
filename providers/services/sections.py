"""Our marked section of a ticket or PR: kept within size limits, and apart from people's text."""

import re
from bisect import bisect_left
from html import unescape

from markdown_it import MarkdownIt

from plan_to_pr.core.services import Declined, Note
from plan_to_pr.core.text import digest

_CUT = "(Cut to fit. The plan has the rest.)"


class Style:
    """Markdown in which an HTML comment is kept and not shown."""

    _ours = re.compile(r"(?m)^<!-- (plan-to-pr:\S+) -->\s*$")

    def holds(self, page: str, marker: str) -> bool:
        return re.search(self._edge(self._edges(marker)[0]), page) is not None

    def marker_in(self, page: str) -> str | None:
        found = self._ours.search(page)
        return found[1] if found else None

    def note(self, note: Note) -> str:
        return self.render(f"{self._edges(note.marker)[0]}\n\n{fit(note.body, 8000)}")

    def render(self, markdown: str) -> str:
        return markdown

    def plain(self, page: str) -> str:
        return page.replace("\r\n", "\n")

    def merge(self, page: str, marker: str, body: str, limit: int, previous: str = "") -> str:
        """Lines that a person put inside the section are moved to just below it."""
        page = page.replace("\r\n", "\n")
        start, end = self._edges(marker)
        before, after = "", page
        if found := re.search(f"(?s){self._edge(start)}(.*?){self._edge(end)}", page):
            added = self._added(found[1], f"{previous}\n\n{body}\n\n{_CUT}")
            before, after = page[: found.start()], self._kept(added) + page[found.end() :]
        elif after:
            after = "\n\n" + after
        room = limit - _size(before + after)
        while room > 200:
            section = self.render(f"{start}\n\n{fit(body.strip(), room - 200)}\n\n{end}")
            if (excess := _size(before + section + after) - limit) <= 0:
                return before + section + after
            room -= max(excess // 2, 50)
        raise Declined(
            f"People's text leaves no room for ours within the limit of {limit:,} characters.",
            "Shorten the description there, then run the same command again.",
        )

    def _edges(self, marker: str) -> tuple[str, str]:
        return f"<!-- {marker} -->", f"<!-- /{marker} -->"

    def _edge(self, text: str) -> str:
        # Ours start a line; a quoted one does not.
        return rf"(?<![^\n]){re.escape(text)}"

    def _added(self, section: str, ours: str) -> list[str]:
        known = sorted(map(_gist, set(self.plain(self.render(ours)).split("\n"))))

        def is_ours(line: str) -> bool:
            """Also the start of one, which is what a cut leaves."""
            index = bisect_left(known, gist := _gist(line))
            return index < len(known) and known[index].startswith(gist)

        return [line for line in self.plain(section).split("\n") if not is_ours(line)]

    def _kept(self, lines: list[str]) -> str:
        return "\n\n" + "\n".join(lines) if lines else ""


class VisibleStyle(Style):
    """For services that show HTML comments or rewrite punctuation: letters and digits only."""

    _ours = re.compile(r"Begin (ptp[0-9a-f]{16})")

    def _edges(self, marker: str) -> tuple[str, str]:
        name = f"ptp{digest(marker)[:16]}"
        return f"Begin {name}", f"End {name}"

    def _edge(self, text: str) -> str:
        return re.escape(text)


class HtmlStyle(VisibleStyle):
    def render(self, markdown: str) -> str:
        ticked = re.sub(
            r"(?m)^- \[([ x])\] ", lambda m: "- ☑ " if m[1] == "x" else "- ☐ ", markdown
        )
        html: str = MarkdownIt("commonmark", {"html": False}).render(ticked)
        return html.strip()

    def plain(self, page: str) -> str:
        broken = re.sub(r"(?i)<br\b[^<>]*>|</(?:p|div|li|h\d|tr|pre)>\n?", "\n", page)
        return unescape(re.sub(r"<[^<>]*>", "", broken)).strip()

    def _edge(self, text: str) -> str:
        # The service's editor may change the tags around it.
        return rf"(?:<(?:p|div)\b[^<>]*>\s*)?{re.escape(text)}(?:\s*</(?:p|div)>)?"

    def _kept(self, lines: list[str]) -> str:
        return self.render("\n\n".join(lines))


def fit(markdown: str, limit: int) -> str:
    """The longest parts give way, so that every heading and the links at the end survive."""
    if len(markdown) <= limit:
        return markdown
    parts = _parts(markdown)
    share = limit
    while share > 80 and sum(min(len(part), share) + 1 for part in parts) > limit:
        share = share * 9 // 10
    return _cut("\n".join(_cut(part, share) for part in parts), limit)


def _parts(markdown: str) -> list[str]:
    parts: list[list[str]] = [[]]
    fence = ""
    for line in markdown.split("\n"):
        if line.startswith("## ") and not fence and parts[-1]:
            parts.append([])
        parts[-1].append(line)
        fence = _fence_after(line, fence)
    return ["\n".join(lines) for lines in parts]


def _cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    *lines, last = text[: max(limit - len(_CUT) - 16, 0)].split("\n")
    fence = ""
    for line in lines:
        fence = _fence_after(line, fence)
    # Half a code span would be live text.
    lines.append(last.partition("`")[0].rstrip("\\"))
    return "\n".join([*lines, *filter(None, [fence]), "", _CUT, ""])


def _fence_after(line: str, fence: str) -> str:
    if fence:
        return "" if line.startswith(fence) else fence
    found = re.match(r"`{3,}(?=[^`]*$)", line)
    return found[0] if found else ""


def _gist(line: str) -> str:
    """What is left of a line when a service has restyled it or a person has ticked it."""
    return re.sub(r"[\W_]+", "", re.sub(r"^\s*(?:[-*] +\[[ xX]\]|\d+\.)", "", unescape(line)))


def _size(text: str) -> int:
    return len(text.encode("utf-16-le", errors="replace")) // 2
