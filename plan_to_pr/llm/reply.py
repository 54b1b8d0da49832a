"""What is done to every reply before it is parsed."""

from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.limits import MAX_MARKER_LINES, MAX_REPLY_BYTES, REPLY_TOO_LONG


def reply_body(reply: str) -> str:
    if len(reply.encode(errors="replace")) > MAX_REPLY_BYTES:
        raise UnusableReply(f"The reply was not used: {REPLY_TOO_LONG}.")
    body = reply.lstrip("\ufeff").lstrip()
    if body.startswith("<think>"):
        _, closed, body = body.partition("</think>")
        if not closed:
            raise UnusableReply("The reply was cut off inside its <think> block. Think less.")
    if not body.strip():
        raise UnusableReply("The reply is empty.")
    if sum(body.count(f"\n{mark}") for mark in ("<<<", "```", "~~~")) > MAX_MARKER_LINES:
        raise UnusableReply(
            f"The reply is over the limit of {MAX_MARKER_LINES:,} markers and fences."
        )
    return body.lstrip()
