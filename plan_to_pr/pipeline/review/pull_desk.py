"""Read a ticket's PR on the forge, and speak there without ever saying a thing twice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from plan_to_pr.core.inert import inert_markdown
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Link
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.services import FailedCheck, Note, PullStatus, ReviewComment, Reviews
from plan_to_pr.core.text import digest
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.publish.delivery import Delivery
from plan_to_pr.pipeline.publish.exactly_once import Publisher, marker_for

T = TypeVar("T")


@dataclass(frozen=True)
class PullDesk:
    """For tickets that have a PR."""

    opened: OpenPlan
    forge: Reviews
    publisher: Publisher

    @classmethod
    def of(cls, opened: OpenPlan, delivery: Delivery) -> "PullDesk | None":
        """None for a forge that has no reviews."""
        forge = delivery.forge
        return cls(opened, forge, delivery.publisher) if isinstance(forge, Reviews) else None

    def status(self, ticket: Ticket) -> PullStatus:
        return self._patiently(ticket, self.forge.pull_status)

    def comments(self, ticket: Ticket) -> list[ReviewComment]:
        return self._patiently(ticket, self.forge.review_comments)

    def failed_checks(self, ticket: Ticket) -> list[FailedCheck]:
        return self._patiently(ticket, self.forge.failed_checks)

    def retarget(self, ticket: Ticket, target: str) -> None:
        def write(link: Link) -> None:
            self.publisher.before_write()
            self.forge.retarget(link, target)

        self._patiently(ticket, write)

    def reply(self, ticket: Ticket, thread: str | None, about: str, body: str) -> None:
        # The text is part of the marker, so that nobody can type it first and silence a reply.
        self._send(ticket, thread, Note(self._marker(ticket, about, body), body))

    def note_once(self, ticket: Ticket, cause: str, body: str) -> bool:
        """False if an earlier run has spoken of this cause."""
        review, marker = (
            self.opened.execution.tickets[ticket.id].review,
            self._marker(ticket, cause),
        )
        if marker in review.notes:
            return False
        self._send(ticket, None, Note(marker, body))
        with self.opened.ledger.change():
            review.notes.append(marker)
        return True

    def _send(self, ticket: Ticket, thread: str | None, note: Note) -> None:
        link = self._link(ticket)

        def is_there() -> bool:
            return any(said.marker == note.marker for said in self.forge.review_comments(link))

        def send() -> bool:
            self.forge.reply(link, thread, Note(note.marker, inert_markdown(redact(note.body))))
            return True

        self.publisher.once(ticket.id, note.marker, is_there, send)

    def _marker(self, ticket: Ticket, *parts: str) -> str:
        return marker_for("reply", self.opened.plan.id, f"{ticket.id}:{digest(parts)[:16]}")

    def _patiently(self, ticket: Ticket, operation: Callable[[Link], T]) -> T:
        return self.publisher.patience.run(ticket.id, lambda: operation(self._link(ticket)))

    def _link(self, ticket: Ticket) -> Link:
        pull = self.opened.execution.tickets[ticket.id].pull
        if pull is None:
            raise LookupError(f"{ticket.id} has no PR")
        return pull.link
