"""A file of requests: a line each, a Markdown list or table, or a spreadsheet's export."""

import re
import textwrap
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.limits import MAX_REQUEST_FILE_BYTES, MAX_REQUEST_FILE_LINES
from plan_to_pr.core.saved import read_text, unfenced
from plan_to_pr.core.text import printable
from plan_to_pr.pipeline.batch.request_table import BadTable, Row, requests_in_csv, requests_in_rows

_BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,9}[.)])(?:\s+|$)")
_CHECKBOX = re.compile(r"\[([ xX]?)\](?:\s+|$)")
_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w-]*:.*\n(?:[ \t].*\n)*)+---\n")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# "#12 is slow" is a request.
_NO_REQUEST = re.compile(r"\s*+(?:#(?!\d).*|[\W_]*+)")

Numbered = list[tuple[int, str]]


def read_requests(path: Path) -> Numbered:
    """Each request with its line. `-` is standard input."""
    saved = read_text(path, MAX_REQUEST_FILE_BYTES, "the limit of 5 MB for a request file")
    text, suffix = printable(unfenced(saved)).rstrip(), path.suffix.lower()
    if text.count("\n") >= MAX_REQUEST_FILE_LINES:
        raise UsageError(
            f"{path} is over the limit of {MAX_REQUEST_FILE_LINES:,} lines for a request file.",
            "Split it.",
        )
    if not text:
        return []
    try:
        if suffix in (".md", ".markdown"):
            return _in_markdown(text)
        if (found := requests_in_csv(text)) is not None:
            return found
        if suffix in (".csv", ".tsv"):
            raise BadTable("it has no request column", 'Name that column "request".')
    except BadTable as error:
        cause, remedy = error.args
        raise UsageError(f"{path} cannot be used: {cause}.", remedy) from None
    return _in_lines(text)


def _in_markdown(text: str) -> Numbered:
    """Beside a list or table, other text is commentary."""
    text = _FRONT_MATTER.sub(_blanked, text).replace("\xa0", " ")
    text = re.sub(r"(?m)^( *)•", r"\1-", text)
    parser = MarkdownIt().enable("table").disable("inline")
    lines, blocks = text.split("\n"), SyntaxTreeNode(parser.parse(text))
    found: Numbered = []
    listed = False
    for block in blocks.children:
        if block.type in ("bullet_list", "ordered_list"):
            listed = True
            for first, end in (item.map for item in block.children if item.map):
                found += _item(first + 1, lines[first:end])
        elif block.type == "table" and (cells := requests_in_rows(_rows(block), "|")) is not None:
            listed = True
            found += cells
    if not listed and any(block.type == "table" for block in blocks.children):
        raise BadTable("its table has no request column", 'Name that column "request".')
    if listed:
        return found
    spans = (block.map for block in blocks.children if block.map and block.type == "paragraph")
    return [
        item
        for first, end in spans
        for number in range(first, end)
        for item in _item(number + 1, [lines[number]])
    ]


def _rows(table: SyntaxTreeNode) -> list[Row]:
    rows = (row for part in table.children for row in part.children)
    return [
        Row(row.map[0] + 1, [cell.children[0].content for cell in row.children])
        for row in rows
        if row.map
    ]


def _in_lines(text: str) -> Numbered:
    """What is indented under a bullet belongs to it."""
    groups: list[tuple[int, list[str]]] = []
    bullet_indent = None
    for number, line in enumerate(text.split("\n"), start=1):
        if bullet_indent is not None and (not line.strip() or _indent(line) > bullet_indent):
            groups[-1][1].append(line)
        elif not _NO_REQUEST.fullmatch(line):
            groups.append((number, [line]))
            bullet_indent = _indent(line) if _BULLET.match(line) else None
    return [item for number, lines in groups for item in _item(number, lines)]


def _item(number: int, lines: list[str]) -> Numbered:
    """Nothing for an item that is ticked off."""
    bullet = _BULLET.match(lines[0])
    first = lines[0][bullet.end() if bullet else 0 :].strip()
    if box := _CHECKBOX.match(first):
        if box[1].lower() == "x":
            return []
        first = first[box.end() :]
    text = "\n".join([first, textwrap.dedent("\n".join(lines[1:]))]).strip()
    return [(number, text)] if text and not _COMMENT.fullmatch(text) else []


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())


def _blanked(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
