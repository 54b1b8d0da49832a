"""Requests, feedback, hints and reasons, as they come from a person."""

from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.limits import MAX_REQUEST_BYTES
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import decode_saved, printable


def accept_text(text: str, name: str) -> str:
    if len(text.encode(errors="replace")) > MAX_REQUEST_BYTES:
        raise UsageError(
            f"The {name} is over the request limit of 100 kB.",
            "Shorten it. Longer material can be committed, and named by its path.",
        )
    if not text.strip():
        raise UsageError(f"The {name} is empty.", "Say it in a sentence, in quotes.")
    return redact(printable(text)).strip()


def read_request(path: Path) -> str:
    """`-` is standard input."""
    try:
        with Path("/dev/stdin" if str(path) == "-" else path).open("rb") as file:
            # Enough to pass the limit in any encoding, without reading a huge file whole.
            text = decode_saved(file.read(4 * MAX_REQUEST_BYTES + 8))
    except OSError as error:
        raise UsageError(
            f"{path} cannot be read: {error.strerror}.", "Give --file the path of a text file."
        ) from None
    if "\0" in text:
        raise UsageError(f"{path} is not a text file.", "Save the request as plain text.")
    return text
