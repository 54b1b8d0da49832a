"""What is the same on every board. An adapter supplies the single requests."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import datetime

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import (
    Board,
    BoardSetup,
    Changed,
    Comments,
    HasColumns,
    Note,
    Request,
    Requests,
    Surveys,
    TicketContent,
)

from .api import Api
from .items import Item, Layout
from .odd_answers import expect_odd_answers


class RemoteBoard(ABC):
    layout: Layout
    # Its one group is the key, in what a person types or pastes.
    reference: str

    def __init__(self, setup: BoardSetup, api: Api) -> None:
        self.config = setup.config
        self._place = setup.place
        expect_odd_answers(self, api, Board, Comments, Requests, HasColumns, Surveys)

    def find_ticket(self, content: TicketContent) -> Link | None:
        holds = self.layout.style.holds
        found = [item for item in self.recent(content.since) if holds(item.body, content.marker)]
        return min(found, key=lambda item: item.order).link if found else None

    def update_ticket(self, link: Link, content: TicketContent, changed: Changed) -> None:
        item = self.item(link.key)
        if fields := self.layout.edits(item, content, changed):
            self.edit(item, fields)
        if changed.first and (labels := item.lacking(self.config.labels)):
            self.label(item, labels)
        if changed.state:
            self.move(item, content.state)

    def has_comment(self, link: Link, marker: str) -> bool:
        return any(self.layout.style.holds(text, marker) for text in self.comments(link.key))

    def add_comment(self, link: Link, note: Note) -> None:
        self.comment(link.key, self.layout.style.note(note))

    def read_ticket(self, reference: str) -> Request:
        found = re.fullmatch(self.reference, reference.strip(), re.IGNORECASE | re.ASCII)
        if not found:
            raise UsageError(
                f"{reference!r} names no ticket of {self._place.repo} on {self._place.provider}.",
                "Give the ticket's number or id, or its web address.",
            )
        return self._request(self.item(found[1]))

    def labelled_tickets(self, label: str) -> list[Request]:
        # Some services answer an unknown label with every ticket.
        items = sorted(self.labelled(label), key=lambda item: item.order)
        wanted = (item for item in items if item.has_label(label) and not item.closed)
        return [
            self._request(item) for item in wanted if not self.layout.style.marker_in(item.body)
        ]

    def _request(self, item: Item) -> Request:
        return Request(item.link, item.title, self.layout.style.plain(item.body))

    @abstractmethod
    def item(self, key: str) -> Item: ...

    @abstractmethod
    def recent(self, since: datetime) -> Iterable[Item]:
        """From a list, closed and archived ones too. A search would lag."""

    @abstractmethod
    def labelled(self, label: str) -> Iterable[Item]: ...

    @abstractmethod
    def edit(self, item: Item, fields: dict[str, str]) -> None: ...

    @abstractmethod
    def label(self, item: Item, names: list[str]) -> None: ...

    @abstractmethod
    def move(self, item: Item, state: TicketState) -> None: ...

    @abstractmethod
    def comments(self, key: str) -> Iterable[str]: ...

    @abstractmethod
    def comment(self, key: str, text: str) -> None: ...


def numbered_reference(repo: str, *paths: str) -> str:
    """A number, or an address in this repository: another's would read the wrong ticket."""
    address = rf"https?://\S+/{re.escape(repo)}/(?:{'|'.join(paths)})/"
    return rf"(?:#|{address})?(\d+)/?(?:[?#]\S*)?"
