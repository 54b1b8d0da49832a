"""plan.json, approval.json and tickets.json. Changing a field needs a version and a migration."""

from datetime import datetime
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

from plan_to_pr.core.plan import PlanContent
from plan_to_pr.core.text import digest

TicketState = Literal["to do", "in progress", "in review", "failed", "done", "dropped"]


class Place(BaseModel):
    provider: str
    host: str | None = None
    repo: str | None = None


class Destination(BaseModel):
    board: Place
    forge: Place
    push: bool = False

    def describe(self) -> str:
        def place(where: Place) -> str:
            address = "/".join(part for part in (where.host, where.repo) if part)
            return f"{where.provider} ({address})" if address else where.provider

        pushing = "branches are pushed to origin" if self.push else "nothing is pushed"
        return f"tickets: {place(self.board)}; PRs: {place(self.forge)}; {pushing}"


class Plan(PlanContent):
    """plan.json"""

    version: Literal[1] = 1
    id: str
    request: str
    created_at: AwareDatetime
    base: str
    destination: Destination
    feedback: list[str] = Field(default_factory=list)
    retired_ids: list[str] = Field(default_factory=list)
    # What code changed in the plan's slices, a sentence each.
    mends: list[str] = Field(default_factory=list)

    def approved_fields(self) -> dict[str, Any]:
        """What an approval covers. Spelled out, so that a new field cannot stale old approvals."""
        task = {"id", "title", "description", "create", "modify", "delete", "uses"}
        ticket: dict[str, Any] = dict.fromkeys(
            ("id", "title", "description", "depends_on", "acceptance_criteria"), True
        )
        place = {"provider", "host", "repo"}
        own = ("request", "title", "summary", "assumptions", "base")
        fields: dict[str, Any] = dict.fromkeys(own, True)
        fields["tickets"] = {"__all__": {**ticket, "tasks": {"__all__": task}}}
        fields["destination"] = {"board": place, "forge": place, "push": True}
        return self.model_dump(mode="json", include=fields)

    def sha256(self) -> str:
        return digest(self.approved_fields())


class Approval(BaseModel):
    """approval.json"""

    version: Literal[1] = 1
    plan: str
    decision: Literal["approved", "rejected"]
    by: str
    at: datetime
    reason: str = ""
    fields_version: Literal[1] = 1
    sha256: str
    # What was decided on, kept to show what has changed since.
    fields: dict[str, Any]


class Link(BaseModel):
    """A ticket or PR, as its service knows it."""

    key: str
    url: str


class Published(BaseModel):
    link: Link
    title: str
    # Of the content last sent, so that an unchanged one costs no request.
    content: str
    # As last sent: only a change of ours moves a ticket, and other lines are people's.
    state: str = ""
    body: str = ""


class Tickets(BaseModel):
    """tickets.json"""

    version: Literal[1] = 1
    board: Place | None = None
    tickets: dict[str, Published] = {}


class Pending(BaseModel):
    """pending.json: a `plan` or `revise` that has not ended well yet. It stays in this clone."""

    version: Literal[1] = 1
    content: str
    revision: int
    attempt: int = 1
