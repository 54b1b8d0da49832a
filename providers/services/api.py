"""What every service's client shares: one request at a time, and one reading of failures."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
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

from .answers import Answer
from .answers import Json as Json

Query = Mapping[str, str | int]
Headers = Mapping[str, str]
LOG_BYTES = 200_000


@dataclass(frozen=True)
class Page:
    items: list[Json]
    # The whole answer, of which `items` may be one field.
    data: Json
    headers: Headers
    # Pages and items so far, these included.
    number: int
    seen: int


class Api:
    """Plain HTTP. A subclass sets `root` and `headers`, and may send through a client library."""

    root: str
    headers: dict[str, str]
    # What a token needs, for the error that says it was not enough.
    scopes: str
    # How long to wait when a rate limit does not say.
    usual_wait = 60.0
    # What its client library raises on an answer that it cannot read.
    library_errors: tuple[type[Exception], ...] = ()

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        self.setup = setup
        self.title = SERVICES[setup.place.provider].title
        self.token = require_token(setup)

    def get(self, path: str, query: Query | None = None) -> Json:
        return self.call("GET", path, None, query)

    def call(self, method: str, path: str, body: Json = None, query: Query | None = None) -> Json:
        return self.fetch(method, path, body, query or {})[0]

    def fetch(self, method: str, path: str, body: Json, query: Query) -> tuple[Json, Headers]:
        with self.reaching(f"{method} {path}"):
            answer = self.send(method, path, body, query)
        return self.accept(answer, f"{method} {path}"), answer.headers

    def pages(
        self,
        path: str,
        query: Query | None = None,
        field: str | None = None,
        following: Callable[[Page], Query | None] | None = None,
    ) -> Iterator[Json]:
        """Every item of a list. `following` says what asks for the next page, if there is one."""
        query, previous, seen = query or {}, None, 0
        for number in count(1):
            data, headers = self.fetch("GET", path, None, query)
            items = data[field] if field else data
            if items is None and (field or headers.get("x-total-count") == "0"):
                return
            # Taken for an empty list, it would have us create a second ticket.
            if not isinstance(items, list):
                raise TypeError(f"GET {path} gave no list")
            if items == previous:
                raise ValueError(f"GET {path} gave the same page twice")
            yield from items
            previous, seen = items, seen + len(items)
            page = Page(items, data, headers, number, seen)
            if not (items and (further := (following or self.following)(page))):
                return
            query = {**query, **further}

    def following(self, page: Page) -> Query | None:
        """By page number, since the address in a Link header may name another host."""
        headers = page.headers
        linked = 'rel="next"' in headers.get("link", "") or headers.get("x-next-page")
        # Some of Gitea's lists come with a total and no link.
        has_more = linked or int(headers.get("x-total-count", 0)) > page.seen
        return {"page": page.number + 1} if has_more else None

    def log(self, path: str) -> str:
        """The end of a job's log; empty when it has expired."""
        with self.reaching(f"GET {path}"):
            answer = self.send("GET", path, None, {})
            if location := answer.headers.get("location"):
                # Storage on another host must not get the token.
                answer = Answer.of(self.http("GET", urljoin(self.root + path, location)))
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

    @contextmanager
    def reaching(self, request: str) -> Iterator[None]:
        try:
            yield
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

    def accept(self, answer: Answer, request: str) -> Json:
        if not 200 <= answer.status < 300 or answer.status == 203:
            raise self.failure(answer, request)
        if answer.is_web_page:
            raise UsageError(
                f"{self.root} answered with a web page, not as {self.title}'s API.",
                f"Check {self.setup.kind}.url and {self.token.source}.",
            )
        try:
            return answer.json()
        except ValueError:
            raise Transient(f"{self.title}'s answer could not be read.") from None

    def failure(self, answer: Answer, request: str) -> PlanToPrError:
        status, kind, source = answer.status, self.setup.kind, self.token.source
        said = f"{status} on {request}: {self.brief(answer.message)}".rstrip(": ")
        if answer.is_rate_limit:
            wait = answer.limit_lifts_in
            return RateLimited(
                f"{self.title}'s rate limit is reached.", self.usual_wait if wait is None else wait
            )
        if status == 408 or status >= 500:
            return Transient(f"{self.title} is failing ({said}).", answer.retry_after)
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

    def read_only(self, place: str, act: str = "write to it") -> UsageError:
        return UsageError(
            f"{self.token.source} can read {place} on {self.title}, but not {act}.",
            f"If origin is a template or someone else's, point it or {self.setup.kind}.repo at "
            f"your own. Otherwise use a token with {self.scopes}.",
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

    def brief(self, text: str) -> str:
        return shorten(one_line(redact(text.replace(self.token.value, "…"))), 400).rstrip(".")


def segment(name: str | int) -> str:
    return quote(str(name), safe="")
