"""Phase 3: the plan's tickets, on the board and in step with the work."""

import threading

from plan_to_pr.core.execution import Failure
from plan_to_pr.core.inert import inert_markdown, inert_text
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Link, Tickets
from plan_to_pr.core.services import Comments, Note, TicketContent
from plan_to_pr.core.text import digest, one_line
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.pages.ticket import dropped_body, failure_comment, ticket_body
from plan_to_pr.pipeline.publish.destination import open_board
from plan_to_pr.pipeline.publish.exactly_once import marker_for
from plan_to_pr.pipeline.publish.publishing import open_publisher, search_start
from plan_to_pr.pipeline.standing import require_approval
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
        self._publisher = open_publisher(opened, "board", self._board)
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
            body, since = dropped_body(plan), search_start(plan)
            self._publish(TicketContent(marker, ticket_id, title, body, since, "dropped"))
        self._opened.share("File the tickets")

    def refresh(self, ticket: Ticket) -> None:
        plan, execution = self._opened.plan, self._opened.execution
        record, left = execution.tickets.get(ticket.id), execution.unfinished(ticket)
        parent = self.link(ticket.depends_on) if ticket.depends_on else None
        content = TicketContent(
            marker=self._marker(ticket.id),
            ticket_id=ticket.id,
            title=f"{ticket.id}: {ticket.title}",
            body=inert_markdown(ticket_body(plan, ticket, record, parent)),
            since=search_start(plan),
            state=execution.state_of(ticket),
            checklist=tuple(
                (f"{t.id} {inert_text(one_line(t.title))}", t not in left) for t in ticket.tasks
            ),
            pull_url=record.pull.link.url if record and record.pull else None,
        )
        self._publish(content, record.failure if record and content.state == "failed" else None)

    def _marker(self, ticket_id: str) -> str:
        return marker_for("ticket", self._opened.plan.id, ticket_id)

    def _publish(self, content: TicketContent, failure: Failure | None = None) -> None:
        board, known = self._board, self._filed.tickets.get(content.ticket_id)
        published = self._publisher.ticket(board, content, known)
        # Before the record is saved, so that a kill cannot lose it. One comment for one cause.
        if failure and published != known and isinstance(board, Comments):
            cause = f"{content.ticket_id}:{digest([failure.task, failure.reason])[:8]}"
            marker = marker_for("failure", self._opened.plan.id, cause)
            note = Note(marker, failure_comment(self._opened.plan, content.ticket_id, failure))
            self._publisher.comment(board, content.ticket_id, published.link, note)
        with self._lock:
            self._filed.tickets[content.ticket_id] = published
            self._opened.folder.save(TICKETS, self._filed)
