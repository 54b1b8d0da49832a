"""Requests, feedback, hints and reasons, as they come from a person."""

from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.limits import MAX_REQUEST_BYTES
from plan_to_pr.core.saved import read_text
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import printable

_LIMIT = "the request limit of 100 kB"


def accept_text(text: str, name: str) -> str:
    if len(text.encode(errors="replace")) > MAX_REQUEST_BYTES:
        raise UsageError(
            f"The {name} is over {_LIMIT}.",
            "Shorten it. Longer material can be committed, and named by its path.",
        )
    if not (text := printable(text).strip()):
        raise UsageError(f"The {name} is empty.", "Say it in a sentence, in quotes.")
    return redact(text)


def read_request(path: Path) -> str:
    """`-` is standard input."""
    # As UTF-16 with CRLF, a request within the limit can take four times as much.
    return read_text(path, 4 * MAX_REQUEST_BYTES + 2, _LIMIT)
