"""The HTTP client of the model adapters."""

import ssl
from contextlib import closing
from typing import Any

import httpx2

from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.limits import MAX_REPLY_BYTES, REPLY_TOO_LONG
from plan_to_pr.core.remote import host_of, is_loopback

# JSON's escapes can make a reply three times as long, and an envelope comes on top.
_LONGEST_ANSWER = 4 * MAX_REPLY_BYTES


class ModelClient(httpx2.Client):
    """Stops reading an answer that no reply within the limit could fill."""

    def __init__(self, url: str | None, **options: Any) -> None:
        is_plain = bool(url and url.lower().startswith("http:"))
        super().__init__(
            # A company's HTTP_PROXY cannot reach this machine, and should not see what is sent.
            trust_env=not (is_plain and is_loopback(host_of(url or ""))),
            # Loading the certificates takes a tenth of a second, and plain HTTP needs none.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else True,
            **options,
        )

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        body, options["stream"] = bytearray(), True
        with closing(super().send(request, **options)) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _LONGEST_ANSWER:
                    raise WorkFailed(
                        f"The answer from {request.url.host} was not used: {REPLY_TOO_LONG}.",
                        "Check model.base_url, then run the same command again.",
                    )
        # The body is unpacked by now.
        response.headers.pop("content-encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=bytes(body), request=request
        )
