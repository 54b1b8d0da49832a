"""Tickets as tickets/T1.md in the plan's folder."""

from plan_to_pr.core.records import Link
from plan_to_pr.core.services import BoardSetup, Changed, TicketContent

from ..pages import Pages


class LocalBoard:
    def __init__(self, setup: BoardSetup) -> None:
        self._pages = Pages(setup.plan_folder, "tickets")

    def check(self) -> str:
        return "tickets are Markdown files in the plan's folder"

    def find_ticket(self, content: TicketContent) -> Link | None:
        return self._pages.find(content.ticket_id)

    def create_ticket(self, content: TicketContent) -> Link:
        status = f"**State:** {content.state}"
        return self._pages.write(
            content.ticket_id, content.marker, content.title, status, content.body
        )

    def update_ticket(self, link: Link, content: TicketContent, changed: Changed) -> None:
        self.create_ticket(content)
