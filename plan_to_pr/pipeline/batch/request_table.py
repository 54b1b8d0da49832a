"""The request column of a spreadsheet's export, whatever stands above its header."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_COLUMN = re.compile(r"((feature|change|work) ?)?requests?( ?(text|description))?")
# For a file of one column, where a comma or semicolon is part of the text.
_NO_SEPARATOR = "\x1f"


class BadTable(Exception):
    """The cause, and what mends it."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def request_columns(self) -> list[int]:
        """A column named just `request` beats one with a longer name."""
        names = [" ".join(re.findall(r"[^\W_]+|#", cell[:60].lower())) for cell in self.cells]
        if any(name.isdigit() and len(name) != 4 for name in names):
            return []
        exact = [index for index, name in enumerate(names) if name == "request"]
        return exact or [index for index, name in enumerate(names) if _COLUMN.fullmatch(name)]


def requests_in_csv(text: str) -> list[tuple[int, str]] | None:
    """Each request with its line. None when no column is named for requests."""
    separators = _SEPARATORS
    if declared := _DECLARED.match(text):
        separators, text = declared[1], "\n" + text[declared.end() :]
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    readings = [(*_split(text, separator), separator) for separator in separators]
    rows, problem, separator = max(readings, key=lambda reading: _fit(reading[0]))
    if (header := _header(rows)) is None:
        return None
    if header.filled == 1 and any(_is_title(header, other, text) for other, _, _ in readings):
        return None
    if len(header.cells) == 1 and not declared:
        rows, problem = _split(text, _NO_SEPARATOR)
    if problem:
        raise problem
    return requests_in_rows(rows, separator)


def requests_in_rows(rows: Sequence[Row], separator: str) -> list[tuple[int, str]] | None:
    if (header := _header(rows)) is None:
        return None
    column, *others = header.request_columns
    if others:
        raise BadTable(f"line {header.line} names two request columns", "Rename one of them.")
    found = []
    for row in rows:
        if row.line <= header.line or column >= len(row.cells):
            continue
        if any(cell.strip() for cell in row.cells[len(header.cells) :]):
            raise BadTable(
                f"line {row.line} has more cells than the header in line {header.line}",
                f"Put text that holds {separator!r} in double quotes, or name the extra column.",
            )
        cell = row.cells[column].strip()
        # Printed reports repeat their header.
        if cell and cell.lower() != header.cells[column].strip().lower():
            found.append((row.line, cell))
    return found


def _split(text: str, separator: str) -> tuple[list[Row], BadTable | None]:
    # A row that no file holds: a quote that is never closed swallows it.
    source = io.StringIO(f"{text}\n\0")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    for cells in reader:
        if any(map(str.strip, cells)):
            rows.append(Row(line, cells))
        line = reader.line_num + 1
    if (last := rows.pop()).cells == ["\0"]:
        return rows, None
    return rows, BadTable(f"a quote in line {last.line} is never closed", "Close or remove it.")


def _header(rows: Sequence[Row]) -> Row | None:
    """A title such as "Feature requests" also looks like one, but has no neighbours."""
    named = [row for row in rows[:200] if row.request_columns]
    return max(named, key=lambda row: _likeness(row, rows), default=None)


def _is_title(header: Row, rows: Sequence[Row], text: str) -> bool:
    """Whether a lone "Requests" stands above a table, and not above sentences with commas."""
    below = [row for row in rows if row.line > header.line]
    if len(below) < 2 or any(row.filled < 2 for row in below):
        return False
    return not re.search("[,;|] ", text.split("\n")[below[0].line - 1])


def _likeness(header: Row, rows: Sequence[Row]) -> tuple[bool, bool, bool]:
    following = next((row for row in rows if row.line > header.line), header)
    name = header.cells[header.request_columns[0]].strip().lower()
    return name == "request", header.filled > 1, len(following.cells) == len(header.cells)


def _fit(rows: Sequence[Row]) -> tuple[bool | int, ...]:
    header = _header(rows)
    return (*_likeness(header, rows), len(header.cells)) if header else ()
