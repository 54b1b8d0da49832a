"""One request to the control plane, sorted into an answer, a refusal or an outage."""

import json
import threading
from concurrent.futures import Future
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.governance_config import TOKEN_VARIABLE
from plan_to_pr.core.remote import host_of, is_loopback
from plan_to_pr.core.text import one_line, shorten

if TYPE_CHECKING:
    import httpx2

TIMEOUT_SECONDS = 3
_LONGEST_ANSWER = 65_536

Answer = TypeVar("Answer", bound=BaseModel)


class Outage(Exception):
    """No usable answer."""


class NotAccepted(Outage):
    """The server is up, but has no use for this one request."""


class Refusal(Exception):
    def __init__(self, reason: str, decided: bool) -> None:
        self.reason = reason
        # True when policy spoke. False when the token itself was turned away, so that nothing in
        # the request was recorded.
        self.decided = decided


class Transport:
    def __init__(self, url: str, token: str, timeout_seconds: float) -> None:
        if not (token.isascii() and token.isprintable()):
            raise UsageError(
                f"{TOKEN_VARIABLE} holds characters that no token has.", "Copy the token again."
            )
        self._url, self._timeout = url, timeout_seconds
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def post(self, path: str, message: BaseModel, answer: type[Answer]) -> Answer:
        status, raw = self._within_deadline(path, message.model_dump(mode="json"))
        body = _json_object(raw)
        denied = body is not None and body.get("decision") == "deny"
        if status in (401, 403) or (denied and status < 500):
            reason = (body or {}).get("reason") or (body or {}).get("detail")
            reason = reason or f"HTTP {status}, with no reason given"
            raise Refusal(shorten(one_line(str(reason)), 1000), denied and status != 401)
        if status in (400, 404, 409, 410, 413, 422):
            raise NotAccepted(f"HTTP {status}")
        if not 200 <= status < 300:
            raise Outage(f"HTTP {status}")
        try:
            return answer.model_validate(body)
        except ValidationError:
            raise Outage("its answer is unreadable") from None

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    @cached_property
    def _client(self) -> "httpx2.Client":
        import ssl

        import httpx2

        # Loading the certificates takes a tenth of a second, and plain HTTP needs none.
        is_plain = self._url.startswith("http://")
        return httpx2.Client(
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
            base_url=self._url,
            headers=self._headers,
            timeout=self._timeout,
            # A proxy cannot reach this machine's loopback, and must not see the token.
            trust_env=not is_loopback(host_of(self._url)),
        )

    def _within_deadline(self, path: str, body: dict[str, Any]) -> tuple[int, bytes]:
        """A library's timeout covers neither a slow name lookup nor an answer that trickles."""
        import httpx2

        result: Future[tuple[int, bytes]] = Future()

        def exchange(client: httpx2.Client) -> None:
            try:
                with client.stream("POST", path, json=body) as response:
                    raw = b""
                    for chunk in response.iter_bytes():
                        raw += chunk
                        if len(raw) > _LONGEST_ANSWER:
                            break
                result.set_result((response.status_code, raw))
            except Exception as error:
                result.set_exception(error)

        try:
            threading.Thread(target=exchange, args=[self._client], daemon=True).start()
            return result.result(self._timeout)
        except (TimeoutError, httpx2.TimeoutException):
            raise Outage(f"no answer in {self._timeout:g} s") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            raise Outage(f"no connection: {one_line(str(error))}") from None


def _json_object(raw: bytes) -> dict[str, Any] | None:
    try:
        body = json.loads(raw or b"{}")
    except (ValueError, RecursionError):
        return None
    return body if isinstance(body, dict) else None
