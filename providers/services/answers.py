"""A service's answer to one request, and what it says of an error or a wait."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import requests

from plan_to_pr.core.text import well_formed

Json = Any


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

    def json(self) -> Json:
        data = json.loads(self.text) if self.status != 204 else None
        # Text that a service has cut inside an emoji ends in half a pair, which no file can hold.
        if re.search(r"(?i)\\ud[89a-f]", self.text):
            return json.loads(well_formed(json.dumps(data, ensure_ascii=False)))
        return data

    @property
    def is_web_page(self) -> bool:
        return self.text.lstrip().startswith("<")

    @property
    def message(self) -> str:
        try:
            return _said(self.json())
        except (ValueError, RecursionError):
            return "" if self.is_web_page else self.text

    @property
    def is_rate_limit(self) -> bool:
        spent = self.headers.get("x-ratelimit-remaining") == "0"
        hinted = spent or "retry-after" in self.headers or "rate limit" in self.text.lower()
        return self.status == 429 or (self.status == 403 and hinted)

    @property
    def retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", value):
            return float(value)
        try:
            return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
        except ValueError:
            return None

    @property
    def limit_lifts_in(self) -> float | None:
        if self.retry_after is not None:
            return self.retry_after
        reset = self.headers.get("x-ratelimit-reset") or self.headers.get("ratelimit-reset") or ""
        # With requests left, the limit that was hit is not the one that this time belongs to.
        if reset.isdecimal() and self.headers.get("x-ratelimit-remaining", "0") == "0":
            return max(int(reset) - time.time(), 0) + 1
        return None


def _said(data: Json) -> str:
    if isinstance(data, list):
        return "; ".join(map(_said, data))
    if isinstance(data, dict):
        parts = [_said(data[key]) for key in ("message", "err", "error", "errors") if data.get(key)]
        return ": ".join(parts) or json.dumps(data)
    return str(data)
