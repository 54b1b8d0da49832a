"""The one reader of files that people write: in any usual encoding, and never past a limit."""

import json
import re
from pathlib import Path
from typing import Any

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.limits import MAX_DATA_BYTES, MAX_FILE_BYTES
from plan_to_pr.core.text import decode_saved

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FENCED = re.compile(r"(\s*+)```\w*+(\n(?:(?!```).*+\n)*+)```\s*+")
# A string, which stays as it is, or else what to blank.
_STRING = r'("(?:[^"\\]++|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")


def read_capped(path: Path, most: int = MAX_DATA_BYTES) -> bytes:
    """One byte more than `most` tells that the file is over it. `-` is standard input."""
    # Not /dev/stdin, which cannot be opened when it is a socket, as under ssh or Node.
    with open(0, "rb", closefd=False) if str(path) == "-" else path.open("rb") as file:
        return file.read(most + 1)


def read_text(path: Path, most: int = MAX_FILE_BYTES, limit: str = "the 1 MB file limit") -> str:
    """`-` is standard input. Raises `UsageError`, with `limit` as the name of `most`."""
    try:
        raw = read_capped(path, most)
    except OSError as error:
        raise UsageError(
            f"{path} cannot be read: {error.strerror}.", "Check its path and permissions."
        ) from None
    if raw.startswith(_WORKBOOKS):
        raise UsageError(f"{path} is a workbook or an archive.", "Export it as CSV or text.")
    if len(raw) > most:
        raise UsageError(f"{path} is over {limit}.", "Shorten it, or split it.")
    # Some Windows tools end a file with Ctrl-Z.
    text = decode_saved(raw).rstrip("\x1a")
    if "\0" in text:
        raise UsageError(f"{path} is not a text file.", "Save it as plain text, in UTF-8.")
    return text


def unfenced(text: str) -> str:
    """Without the fence that comes with text pasted from a chat. Lines keep their numbers."""
    found = _FENCED.fullmatch(text)
    return found[1] + found[2] if found else text


def load_json(text: str) -> Any:
    """With the comments and trailing commas that editors allow. Raises `ValueError`."""
    try:
        try:
            return json.loads(text, object_pairs_hook=_without_repeats)
        except json.JSONDecodeError:
            return json.loads(plain_json(unfenced(text)), object_pairs_hook=_without_repeats)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def plain_json(text: str) -> str:
    """Without comments and trailing commas."""
    return _TRAILING_COMMA.sub(_blanked, _COMMENT.sub(_blanked, text))


def _blanked(found: re.Match[str]) -> str:
    """An error's line and column stay true."""
    return found[1] or re.sub(".", " ", found[0])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is given twice")
        found[key] = value
    return found
