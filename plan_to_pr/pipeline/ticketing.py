"""Phase 3: the plan's tickets, on the board and in step with the work."""

import threading

from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.providers import TicketContent
from plan_to_pr.core.records import Link, Tickets
from plan_to_pr.pipeline.approval import require_approval
from plan_to_pr.pipeline.destination import open_board
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.pages.ticket import dropped_body, ticket_body
from plan_to_pr.pipeline.publishing import marker_for, publish
from plan_to_pr.state.folder import TICKETS


def file_tickets(opened: OpenPlan) -> None:
    require_approval(opened.project, opened.folder, opened.plan)
    opened.project.repo.identity()
    opened.meet_base()
    TicketDesk(opened).file_all()


class TicketDesk:
    def __init__(self, opened: OpenPlan) -> None:
        self._opened = opened
        place = opened.plan.destination.board
        self._board = open_board(opened.project, place, opened.folder.path)
        filed = opened.folder.load(TICKETS)
        self._filed = filed if filed and filed.board == place else Tickets(board=place)
        self._lock = threading.Lock()

    def link(self, ticket_id: str) -> Link:
        return self._filed.tickets[ticket_id].link

    def file_all(self) -> None:
        plan = self._opened.plan
        # Parents first, so that a ticket can link the one that it depends on.
        for ticket in sorted(plan.tickets, key=lambda ticket: len(plan.ancestors(ticket))):
            self.refresh(ticket)
        for ticket_id in self._filed.tickets.keys() - plan.ids():
            marker, title = self._marker(ticket_id), self._filed.tickets[ticket_id].title
            self._publish(TicketContent(marker, ticket_id, title, dropped_body(plan), "dropped"))
        self._opened.share("File the tickets")

    def refresh(self, ticket: Ticket) -> None:
        plan, execution = self._opened.plan, self._opened.execution
        record, left = execution.tickets.get(ticket.id), execution.unfinished(ticket)
        parent = self.link(ticket.depends_on) if ticket.depends_on else None
        content = TicketContent(
            marker=self._marker(ticket.id),
            ticket_id=ticket.id,
            title=f"{ticket.id}: {ticket.title}",
            body=ticket_body(plan, ticket, record, parent),
            state=execution.state_of(ticket),
            checklist=tuple((f"{t.id} {t.title}", t not in left) for t in ticket.tasks),
            pull_url=record.pull.link.url if record and record.pull else None,
        )
        self._publish(content)

    def _marker(self, ticket_id: str) -> str:
        return marker_for("ticket", self._opened.plan.id, ticket_id)

    def _publish(self, content: TicketContent) -> None:
        board, known = self._board, self._filed.tickets.get(content.ticket_id)
        published = publish(
            content, known, board.find_ticket, board.create_ticket, board.update_ticket
        )
        with self._lock:
            self._filed.tickets[content.ticket_id] = published
            self._opened.folder.save(TICKETS, self._filed)
