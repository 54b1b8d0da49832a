"""Create a ticket, PR or comment exactly once, whatever is killed or lost on the way."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Protocol, TypeVar

from plan_to_pr.core.inert import inert_text
from plan_to_pr.core.records import Link, Published
from plan_to_pr.core.secrets import redact_credentials
from plan_to_pr.core.services import (
    Board,
    Changed,
    Comments,
    Content,
    Declined,
    Forge,
    Missing,
    Note,
    PullContent,
    RateLimited,
    TicketContent,
)
from plan_to_pr.core.text import digest, one_line
from plan_to_pr.pipeline.publish.patience import Patience

T = TypeVar("T")
C = TypeVar("C", bound=Content)


def marker_for(kind: str, plan_id: str, subject: str) -> str:
    return f"plan-to-pr:{kind}:{plan_id}:{subject}"


class Intents(Protocol):
    """The markers of creates that were sent and whose outcome is unknown. It outlives a kill."""

    def __contains__(self, marker: str) -> bool: ...

    def add(self, marker: str) -> None: ...

    def discard(self, marker: str) -> None: ...


@dataclass(frozen=True)
class Publisher:
    patience: Patience
    intents: Intents
    before_write: Callable[[], None]

    def ticket(self, board: Board, content: TicketContent, known: Published | None) -> Published:
        steps = (board.find_ticket, board.create_ticket, board.update_ticket)
        return self._publish(content, content.state, known, *steps)

    def pull(self, forge: Forge, content: PullContent, known: Published | None) -> Published:
        steps = (forge.find_pull, forge.create_pull, forge.update_pull)
        return self._publish(content, "", known, *steps)

    def comment(self, board: Comments, subject: str, link: Link, note: Note) -> None:
        def create() -> bool:
            board.add_comment(link, note)
            return True

        self.once(subject, note.marker, lambda: board.has_comment(link, note.marker), create)

    def once(
        self, subject: str, marker: str, find: Callable[[], T | None], create: Callable[[], T]
    ) -> T:
        def attempt() -> T:
            return self._look(subject, marker, find) or self._create(marker, find, create)

        made = self.patience.run(subject, attempt)
        self.intents.discard(marker)
        return made

    def _look(self, subject: str, marker: str, find: Callable[[], T | None]) -> T | None:
        found = find()
        # A create that never answered may still land, and lists can lag.
        for factor in (1, 2) if marker in self.intents else ():
            if not found:
                seconds = self.patience.config.pause_seconds * factor
                self.patience.wait(subject, "An earlier request may still land. Looking", seconds)
                found = find()
        return found

    def _create(self, marker: str, find: Callable[[], T | None], create: Callable[[], T]) -> T:
        self.before_write()
        self.intents.add(marker)
        try:
            return create()
        except RateLimited:
            self.intents.discard(marker)
            raise
        except Declined:
            # A forge refuses a second PR for one branch.
            if found := find():
                return found
            self.intents.discard(marker)
            raise

    def _publish(
        self,
        content: C,
        state: str,
        known: Published | None,
        find: Callable[[C], Link | None],
        create: Callable[[C], Link],
        update: Callable[[Link, C, Changed], None],
    ) -> Published:
        subject, title = content.ticket_id, content.title
        fingerprint = digest({**asdict(content), "since": None, "template": None})[:16]
        if known and known.content == fingerprint:
            return known
        sent = replace(
            content,
            title=inert_text(one_line(redact_credentials(title))),
            body=redact_credentials(content.body),
        )
        if known:
            link = known.link
            changed = Changed(False, known.title != title, known.state != state, known.body)
        else:
            link = self.once(subject, sent.marker, lambda: find(sent), lambda: create(sent))
            changed = Changed(first=True, state=True)

        def bring_up_to_date() -> None:
            self.before_write()
            update(link, sent, changed)

        try:
            self.patience.run(subject, bring_up_to_date)
        except Missing as error:
            if not known:
                raise
            self.patience.progress.warn(f"{link.url} was not updated. {error.message}")
        return Published(link=link, title=title, content=fingerprint, state=state, body=sent.body)
