"""Create a ticket or PR exactly once, whatever is killed or lost on the way."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from plan_to_pr.core.providers import PullContent, TicketContent
from plan_to_pr.core.records import Link, Published
from plan_to_pr.core.text import digest

Content = TypeVar("Content", TicketContent, PullContent)


def marker_for(kind: str, plan_id: str, ticket_id: str) -> str:
    return f"plan-to-pr:{kind}:{plan_id}:{ticket_id}"


def publish(
    content: Content,
    known: Published | None,
    find: Callable[[Content], Link | None],
    create: Callable[[Content], Link],
    update: Callable[[Link, Content], None],
) -> Published:
    """Without a record it looks first: an earlier create may have worked and never answered."""
    fingerprint = digest(asdict(content))[:16]
    if known and known.content == fingerprint:
        return known
    link = known.link if known else find(content)
    if link:
        update(link, content)
    return Published(link=link or create(content), title=content.title, content=fingerprint)
