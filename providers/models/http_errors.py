"""What the HTTP adapters share in reading failures."""

import re
from collections.abc import Iterable, Mapping

import httpx2

from plan_to_pr.core.errors import Transient, UsageError
from plan_to_pr.core.remote import web_address
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import one_line, shorten

PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)


def unreachable(service: str, error: httpx2.HTTPError, timeout: float) -> Transient:
    if isinstance(error, httpx2.ReadTimeout):
        return Transient(f"{service} did not answer in {timeout:g} s (model.timeout_seconds).")
    return Transient(f"{service} cannot be reached: {brief(error) or type(error).__name__}.")


def retry_after(headers: Mapping[str, str]) -> float | None:
    return seconds(headers.get("retry-after", ""))


def seconds(text: str) -> float | None:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)s?", text.strip())
    return float(found[1]) if found else None


def unknown_model(service: str, problem: str, available: Iterable[str]) -> UsageError:
    names = shorten(", ".join(sorted(available)), 3000) or "none that it would list"
    return UsageError(f"{service} {problem}. Available: {names}.", "Set model.name to one of them.")


def url_from(variable: str, environment: Mapping[str, str]) -> str | None:
    try:
        return web_address(environment[variable]) if environment.get(variable) else None
    except ValueError as error:
        raise UsageError(f"{variable} {error}.", "Correct it, or unset it.") from None


def usable_key(variable: str, key: str) -> str:
    """The HTTP client would print a malformed key in its error."""
    if not re.fullmatch(r"[!-~]*", key.strip()):
        raise UsageError(f"{variable} holds a space or an unusual character.", "Copy it afresh.")
    return key.strip()


def brief(value: object) -> str:
    return shorten(one_line(redact(str(value))), 400).rstrip(".")
