"""What a batch is asked to plan, each under the id that any other runner would give it."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Plan
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.services import Requests
from plan_to_pr.core.text import digest, one_line, shorten, slugify
from plan_to_pr.pipeline.batch.request_file import read_requests
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.publish.destination import (
    configured_destination,
    open_board,
    patience_for,
    request_text,
)


@dataclass(frozen=True)
class Request:
    plan_id: str
    text: str
    # A file's line, or a ticket's address.
    source: str

    @property
    def title(self) -> str:
        return shorten(one_line(redact(self.text).partition("\n")[0]), 80)


def from_file(path: Path) -> list[Request]:
    return [
        Request(_id_for(text), text, f"{path.name}, line {line}")
        for line, text in read_requests(path)
    ]


def from_board(project: Project, label: str) -> list[Request]:
    place = configured_destination(project).board
    board = open_board(project, place, project.repo.root)
    if not isinstance(board, Requests):
        raise UsageError(
            f"The {place.provider} board has no tickets with labels.",
            "Set board.provider and its token, or give the requests with --requests FILE.",
        )
    requests = []
    for ticket in patience_for(project, "board").run(
        "board", lambda: board.labelled_tickets(label)
    ):
        # Nothing that a person can edit, or the ticket would be planned again.
        key = ticket.link.key
        unique = digest([place.provider, (place.repo or "").lower(), key])[:8]
        plan_id = f"ticket-{slugify(key, 24, 'x')}-{unique}"
        requests.append(Request(plan_id, request_text(ticket), ticket.link.url))
    return requests


def names_of(plan: Plan) -> set[str]:
    """The ids and the ticket's address by which a request finds a plan that was made by hand."""
    return {_id_for(plan.request), plan.request.rpartition("\nFrom ")[2]}


def _id_for(request: str) -> str:
    """Letter case counts, since it does in code. Spacing and the file's encoding do not."""
    plain = unicodedata.normalize("NFC", " ".join(request.split()))
    return f"{slugify(redact(plain), 24, 'plan')}-{digest(plain)[:8]}"
