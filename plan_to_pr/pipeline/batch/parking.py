"""Work that keeps failing is set aside, rather than paid for in every batch."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from plan_to_pr.core.execution import Execution, Strikes
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.text import digest
from plan_to_pr.pipeline.batch.requests import Request
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.remote_refs import RemoteRef


def ticket_strikes(execution: Execution, ticket: Ticket) -> int:
    """Finishing the task, or revising the ticket, starts the count anew."""
    record = execution.tickets.get(ticket.id)
    if record is None or record.failure is None:
        return 0
    return _count(record.strikes, _failing_work(execution, ticket))


def strike_ticket(execution: Execution, ticket: Ticket) -> None:
    batches = ticket_strikes(execution, ticket) + 1
    work = _failing_work(execution, ticket)
    execution.tickets[ticket.id].strikes = Strikes(work=work, batches=batches)


def _failing_work(execution: Execution, ticket: Ticket) -> str:
    failure = execution.tickets[ticket.id].failure
    return digest([ticket.fingerprint(), failure and failure.task])[:16]


@dataclass
class RequestStrikes:
    """A request without a plan has no plan branch, so its count has a ref of its own."""

    project: Project
    request: Request
    shared: bool
    _tip: str | None = None

    def count(self) -> int:
        if self.shared:
            self._tip, text = self._ref.read()
        else:
            text = self._path.read_text(errors="replace") if self._path.exists() else ""
        with suppress(ValidationError):
            return _count(Strikes.model_validate_json(text), self._work)
        return 0

    def add(self) -> None:
        text = Strikes(work=self._work, batches=self.count() + 1).model_dump_json()
        if self.shared:
            self.project.oversight.check("push")
            self._ref.swap(self._ref.store(text, self._tip), self._tip)
        else:
            write_atomically(self._path, text)

    @property
    def _work(self) -> str:
        return digest(self.request.text.split())[:16]

    @property
    def _ref(self) -> RemoteRef:
        as_branch = self.project.config.lease.as_branch
        return RemoteRef(self.project.repo, self.request.plan_id, "attempts", as_branch)

    @property
    def _path(self) -> Path:
        return self.project.repo.lock_path(self.request.plan_id).with_suffix(".attempts")


def _count(strikes: Strikes | None, work: str) -> int:
    return strikes.batches if strikes and strikes.work == work else 0
