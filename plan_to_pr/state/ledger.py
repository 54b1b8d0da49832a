"""A plan's progress and spend, shared by the threads of one run and saved at every change."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from plan_to_pr.core.execution import Execution, TaskRecord, TicketRecord
from plan_to_pr.core.spend import CallRecord
from plan_to_pr.state.folder import EXECUTION, JOURNAL, PlanFolder
from plan_to_pr.state.journal import Journal


class Ledger:
    def __init__(self, folder: PlanFolder) -> None:
        self.folder = folder
        self.execution = folder.load(EXECUTION) or Execution()
        self.journal = Journal(folder.path / JOURNAL)
        self.lock = threading.RLock()
        # A kill can fall between storing a reply and adding it to the totals.
        counted = self.execution.spend.calls
        for record in self.journal.records:
            if record.number > counted:
                self._count(record)
        if self.execution.spend.calls > counted:
            folder.save(EXECUTION, self.execution)

    @contextmanager
    def change(self) -> Iterator[Execution]:
        with self.lock:
            yield self.execution
            self.folder.save(EXECUTION, self.execution)

    @contextmanager
    def change_ticket(self, ticket_id: str) -> Iterator[TicketRecord]:
        with self.change() as execution:
            yield execution.tickets[ticket_id]

    @contextmanager
    def change_task(self, ticket_id: str, task_id: str) -> Iterator[TaskRecord]:
        with self.change_ticket(ticket_id) as ticket:
            yield ticket.tasks.setdefault(task_id, TaskRecord())

    def store_call(self, record: CallRecord) -> None:
        with self.change() as execution:
            record.number = execution.spend.calls + 1
            self.journal.append(record)
            self._count(record)

    def _count(self, record: CallRecord) -> None:
        self.execution.spend.add(record)
        if ticket := self.execution.tickets.get(record.key.ticket or ""):
            ticket.spend.add(record)
