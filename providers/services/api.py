"""What every service's client shares: one request at a time, and one reading of failures."""

import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any
from urllib.parse import quote, urljoin

import requests

from plan_to_pr.core.errors import PlanToPrError, Transient, UsageError
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.service_access import SERVICES, require_token
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import Declined, Missing, RateLimited, ServiceSetup
from plan_to_pr.core.text import one_line, shorten

Json = Any
Query = Mapping[str, str | int]
LOG_BYTES = 200_000


@dataclass(frozen=True)
class Answer:
    status: int
    # With names in lower case.
    headers: Mapping[str, str]
    text: str

    @classmethod
    def of(cls, response: requests.Response) -> "Answer":
        headers = {name.lower(): value for name, value in response.headers.items()}
        return cls(response.status_code, headers, response.content.decode(errors="replace"))


class Api:
    """Plain HTTP. A subclass sets `root` and `headers`, and may send through a client library."""

    root: str
    headers: dict[str, str]
    # What a token needs, for the error that says it was not enough.
    scopes: str
    # How long to wait when a rate limit does not say.
    usual_wait = 60.0

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        self.setup = setup
        self.title = SERVICES[setup.place.provider].title
        self.token = require_token(setup)

    def get(self, path: str, query: Query | None = None) -> Json:
        return self.call("GET", path, None, query)

    def call(self, method: str, path: str, body: Json = None, query: Query | None = None) -> Json:
        return self.parsed(self.answer(method, path, body, query))

    def answer(self, method: str, path: str, body: Json, query: Query | None) -> Answer:
        answer = self._reaching(
            f"{method} {path}", lambda: self.send(method, path, body, query or {})
        )
        if not 200 <= answer.status < 300 or answer.status == 203:
            raise self.failure(answer, f"{method} {path}")
        return answer

    def pages(self, path: str, query: Query, field: str | None = None) -> Iterator[Json]:
        """By page number, since the address in a Link header may name another host."""
        seen = 0
        for number in count(1):
            answer = self.answer("GET", path, None, {**query, "page": number})
            data = self.parsed(answer)
            items = (data[field] if field else data) or []
            yield from items
            seen += len(items)
            if not items or not self.has_more(answer, seen):
                return

    def has_more(self, answer: Answer, seen: int) -> bool:
        return 'rel="next"' in answer.headers.get("link", "")

    def log(self, path: str, query: Query | None = None) -> str:
        """The end of a job's log; empty when it has expired."""
        answer = self._reaching(f"GET {path}", lambda: self.send("GET", path, None, query or {}))
        if location := answer.headers.get("location"):
            # Storage on another host must not get the token.
            url = urljoin(self.root + path, location)
            answer = self._reaching(f"GET {path}", lambda: Answer.of(self.http("GET", url)))
        if answer.status in (404, 410):
            return ""
        if answer.status != 200:
            raise self.failure(answer, f"GET {path}")
        return answer.text[-LOG_BYTES:]

    def send(self, method: str, path: str, body: Json, query: Query) -> Answer:
        url = self.root + path
        return Answer.of(self.http(method, url, params=query, json=body, headers=self.headers))

    def http(self, method: str, url: str, **options: Any) -> requests.Response:
        # A redirect would carry the token elsewhere, and without `auth` a .netrc replaces it.
        fixed = {"allow_redirects": False, "auth": lambda request: request}
        timeout = self.setup.config.timeout_seconds
        return requests.request(method, url, **{**options, **fixed, "timeout": timeout})

    def parsed(self, answer: Answer) -> Json:
        try:
            return json.loads(answer.text) if answer.status != 204 else None
        except ValueError:
            if answer.text.lstrip().startswith("<"):
                raise UsageError(
                    f"{self.root} answered with a web page, not as {self.title}'s API.",
                    f"Check {self.setup.kind}.url and {self.token.source}.",
                ) from None
            raise Transient(f"{self.title}'s answer could not be read.") from None

    def failure(self, answer: Answer, request: str) -> PlanToPrError:
        status, kind, source = answer.status, self.setup.kind, self.token.source
        said = f"{status} on {request}: {self._brief(_message(answer.text))}".rstrip(": ")
        if status == 429 or (status == 403 and _is_rate_limit(answer)):
            wait = _wait_seconds(answer.headers)
            return RateLimited(
                f"{self.title}'s rate limit is reached.", self.usual_wait if wait is None else wait
            )
        if status == 408 or status >= 500:
            return Transient(f"{self.title} is failing ({said}).", _retry_after(answer.headers))
        if status in (401, 403, 203) or "signin" in answer.headers.get("location", ""):
            return UsageError(
                f"{self.title} refused {source} ({said}).",
                f"Check that {source} is current and has {self.scopes}.",
            )
        if status < 400:
            return UsageError(
                f"{self.title} redirected {request}, so the server or repository has moved.",
                f"Give the new address in origin's URL, or in {kind}.url and {kind}.repo.",
            )
        if status in (404, 410):
            return Missing(
                f"{self.title} has nothing there, or hides it from {source} ({said}).",
                f"Check {kind}.repo and {kind}.url, and that {source} has {self.scopes}.",
            )
        return Declined(
            f"{self.title} refused a request ({said}).",
            "Mend what it names, then run the same command again.",
        )

    def repo(self, shape: str, example: str) -> str:
        repo = self.setup.place.repo or ""
        if not re.fullmatch(shape, repo) or {".", ".."} & set(repo.split("/")):
            problem = f"{repo!r} is not" if repo else "Nothing names"
            raise UsageError(
                f"{problem} a {self.setup.kind} on {self.title}.",
                f"Set {self.setup.kind}.repo to {example}.",
            )
        return repo

    def _reaching(self, request: str, send: Callable[[], Answer]) -> Answer:
        try:
            return send()
        except requests.exceptions.SSLError:
            raise UsageError(
                f"No secure connection to {self.root} could be made.",
                f"Check {self.setup.kind}.url. For a private CA, set REQUESTS_CA_BUNDLE.",
            ) from None
        except requests.Timeout:
            setting = f"{self.setup.kind}.timeout_seconds"
            raise Transient(f"{self.title} did not answer {request} in time ({setting}).") from None
        except requests.RequestException:
            raise Transient(f"{self.title} at {self.root} gave no answer to {request}.") from None

    def _brief(self, text: str) -> str:
        return shorten(one_line(redact(text.replace(self.token.value, "…"))), 400).rstrip(".")


def segment(name: str | int) -> str:
    return quote(str(name), safe="")


def _message(text: str) -> str:
    try:
        data = json.loads(text)
    except ValueError:
        return "" if text.lstrip().startswith("<") else text
    return _said(data)


def _said(data: Json) -> str:
    if isinstance(data, list):
        return "; ".join(map(_said, data))
    if isinstance(data, dict):
        parts = [_said(data[key]) for key in ("message", "err", "error", "errors") if data.get(key)]
        return ": ".join(parts) or json.dumps(data)
    return str(data)


def _is_rate_limit(answer: Answer) -> bool:
    spent = answer.headers.get("x-ratelimit-remaining") == "0"
    return spent or "retry-after" in answer.headers or "rate limit" in answer.text.lower()


def _wait_seconds(headers: Mapping[str, str]) -> float | None:
    if (wait := _retry_after(headers)) is not None:
        return wait
    reset = headers.get("x-ratelimit-reset") or headers.get("ratelimit-reset") or ""
    # With requests left, the limit that was hit is not the one that this time belongs to.
    if reset.isdecimal() and headers.get("x-ratelimit-remaining", "0") == "0":
        return max(int(reset) - time.time(), 0) + 1
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return None
