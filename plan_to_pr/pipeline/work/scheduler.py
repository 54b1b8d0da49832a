"""Run tickets side by side, each after its parent."""

import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from plan_to_pr.core.errors import BranchBusy, WorkFailed
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.process import interrupt_everything


def run_tickets(
    tickets: Sequence[Ticket],
    run: Callable[[Ticket], None],
    jobs: int,
    may_join: Callable[[Ticket, list[Ticket]], bool],
) -> dict[str, BaseException | None]:
    """How each ticket that was started ended. Earlier tickets get free slots first."""
    waiting, chosen = list(tickets), {ticket.id for ticket in tickets}
    running: dict[str, tuple[Ticket, threading.Thread]] = {}
    ended: dict[str, BaseException | None] = {}
    reports: queue.SimpleQueue[tuple[str, BaseException | None]] = queue.SimpleQueue()

    def work(ticket: Ticket) -> None:
        try:
            run(ticket)
            reports.put((ticket.id, None))
        except BaseException as error:
            reports.put((ticket.id, error))

    def is_ready(ticket: Ticket) -> bool:
        parent = ticket.depends_on
        return parent not in chosen or (parent in ended and ended[parent] is None)

    try:
        while True:
            for ticket in list(filter(is_ready, waiting)):
                others = [other for other, _ in running.values()]
                if len(others) >= jobs or (others and not may_join(ticket, others)):
                    break
                waiting.remove(ticket)
                # A daemon, so that Ctrl-C does not wait for a model's answer.
                running[ticket.id] = (
                    ticket,
                    threading.Thread(None, work, args=[ticket], daemon=True),
                )
                running[ticket.id][1].start()
            if not running:
                return ended
            ticket_id, error = reports.get()
            ended[ticket_id] = error
            del running[ticket_id]
            if error and stops_the_run(error):
                waiting.clear()
    except KeyboardInterrupt:
        interrupt_everything()
        for _, thread in running.values():
            with suppress(RuntimeError):
                thread.join(0.5)
        raise


def stops_the_run(error: BaseException) -> bool:
    return not isinstance(error, WorkFailed | BranchBusy)
