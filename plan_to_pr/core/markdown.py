"""Put outside text into Markdown as text, and keep our part of a page apart from people's."""

import re

from plan_to_pr.core.text import one_line, printable

_SPAN_OR_SPECIAL = re.compile(r"(?<!`)(`[^`\n]+`)(?!`)|[\\`<\[\]|~]|&(?=#?\w+;)")
_FENCED = re.compile(r"^```(\w{0,20})\n((?:(?!```).*\n){0,200})```$", re.MULTILINE)


def inline(text: str) -> str:
    """One line in which only code spans and emphasis keep their meaning."""
    return _escape(one_line(text))


def prose(text: str) -> str:
    """Paragraphs, lists and code blocks survive; HTML, links, images and headings do not."""
    pieces = _FENCED.split(printable(text))
    parts = []
    for index in range(0, len(pieces), 3):
        parts.append(re.sub(r"(?m)^( {0,3})#", r"\1\\#", _escape(pieces[index].strip("\n"))))
        if index + 2 < len(pieces):
            parts.append(block(pieces[index + 2], pieces[index + 1]))
    return "\n\n".join(part for part in parts if part)


def code(text: str) -> str:
    text = one_line(text)
    ticks = "`" * (_longest_tick_run(text) + 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def block(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_tick_run(text) + 1)
    # Our markers count only at the start of a line.
    body = re.sub(r"(?m)^<!--", " <!--", printable(text).rstrip("\n"))
    return f"{fence}{language}\n{body}\n{fence}"


def with_our_section(page: str, marker: str, body: str) -> str:
    """Replace the marked section of `page`, or add it. Everything around it stays."""
    start, end = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    section = f"{start}\n{body.strip()}\n{end}"
    found = re.search(rf"(?ms)^{re.escape(start)}$.*?^{re.escape(end)}$", page)
    if found:
        return page[: found.start()] + section + page[found.end() :]
    return f"{section}\n\n{page}".rstrip("\n") + "\n"


def _escape(text: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return match[1] or {"<": "&lt;", "&": "&amp;"}.get(match[0], "\\" + match[0])

    # A pipe inside a code span still splits a table cell, so it is the separator row that is
    # escaped, and no table can form.
    return _SPAN_OR_SPECIAL.sub(escaped, text)


def _longest_tick_run(text: str) -> int:
    return max((len(run) for run in re.findall("`+", text)), default=0)
