"""Put outside text into Markdown as text, and keep our part of a page apart from people's."""

import re

from plan_to_pr.core.text import CLOSING_WORD, one_line, printable

_SPECIAL = r"[\\`<\[\]|~]|&(?=#?\w++;)"
_TOKEN = re.compile(
    r"(?<!`)(?P<span>`[^`\n]++`)(?!`)"
    # A bare address runs on through a backtick, which then opens no code span.
    r"|(?P<address>(?:://|www\.)[^\s<]*+)"
    # On a forge these notify a person, or close an issue when the PR merges.
    rf"|(?P<command>(?<![^\W_])(?<!/)@(?=\w)|{CLOSING_WORD})|{_SPECIAL}"
)
_FENCED = re.compile(r"^```(\w{0,20})\n((?:(?!```).*\n){0,200})```$", re.MULTILINE)
# A heading, its underline, or a GitLab quick action such as /close; also within a list or quote.
_LINE_SYNTAX = re.compile(
    r"(?m)^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t])*+(?=#{1,6}(?!\S)|/[a-z]|[=-]++[ \t]*+$)"
)
_DRAWN_LANGUAGES = ("mermaid", "math", "geojson", "topojson", "stl", "plantuml", "suggestion")
_WORD_JOINER = "&#8288;"


def inline(text: str) -> str:
    """One line in which only code spans and emphasis keep their meaning."""
    return _escape(one_line(text))


def prose(text: str) -> str:
    """Paragraphs, lists and code blocks survive; HTML, links, images and headings do not."""
    pieces = _FENCED.split(printable(text))
    parts = []
    for index in range(0, len(pieces), 3):
        parts.append(_escape(pieces[index].strip("\n")))
        if index + 2 < len(pieces):
            language = pieces[index + 1]
            drawn = language.lower() in _DRAWN_LANGUAGES
            parts.append(block(pieces[index + 2], "" if drawn else language))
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
    # Forges hand pages back with CRLF.
    opening, closing = (re.compile(rf"(?m)^{re.escape(line)}(?=\r?$)") for line in (start, end))
    if (first := opening.search(page)) and (last := closing.search(page, first.end())):
        return page[: first.start()] + section + page[last.end() :]
    return f"{section}\n\n{page}".rstrip("\n") + "\n"


def _escape(text: str) -> str:
    # A pipe inside a code span still splits a table cell, so it is the separator row that is
    # escaped, and no table can form.
    return _LINE_SYNTAX.sub(r"\g<0>\\", _TOKEN.sub(_escape_token, text))


def _escape_token(token: re.Match[str]) -> str:
    if token["span"]:
        return token[0]
    if token["address"]:
        return re.sub(r"[\\`\[\]|]", lambda found: f"%{ord(found[0]):02X}", token[0])
    if token["command"]:
        return token[0] + _WORD_JOINER
    return {"<": "&lt;", "&": "&amp;"}.get(token[0], "\\" + token[0])


def _longest_tick_run(text: str) -> int:
    return max((len(run) for run in re.findall("`+", text)), default=0)
