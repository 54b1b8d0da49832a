"""A plan's content: what the model writes and a person approves."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from plan_to_pr.core.limits import MAX_TASKS_PER_TICKET, MAX_TICKETS
from plan_to_pr.core.paths import tidy_path
from plan_to_pr.core.secrets import redact_credentials
from plan_to_pr.core.text import digest, one_line, printable
from plan_to_pr.core.validation import respelled

_LIMITS = (("tickets", MAX_TICKETS, "tickets"), ("tasks", MAX_TASKS_PER_TICKET, "tasks a ticket"))


def _line(text: str) -> str:
    if not (line := one_line(text)):
        raise ValueError("must not be empty")
    return redact_credentials(line)


def _prose(text: str) -> str:
    return redact_credentials(printable(text)).strip()


def _identifier(text: str) -> str:
    # Ids become parts of branch and file names.
    if len(text) > 24 or not re.fullmatch(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*", text):
        raise ValueError("must be a short id such as T1 or T1.2")
    return text


def _single_parent(value: Any) -> Any:
    if isinstance(value, list):
        if len(value) > 1:
            raise ValueError("names one ticket at most; chain the tickets, or merge them")
        value = value[0] if value else None
    return None if value in ("", "null", "none", "None") else value


Line = Annotated[str, AfterValidator(_line)]
# Models write null for what they may leave out.
_NULL_IS_EMPTY = BeforeValidator(lambda value: [] if value is None else value)
Lines = Annotated[list[Line], _NULL_IS_EMPTY]
Prose = Annotated[
    str, BeforeValidator(lambda value: "" if value is None else value), AfterValidator(_prose)
]
Identifier = Annotated[str, AfterValidator(_identifier)]
Paths = Annotated[list[Annotated[str, AfterValidator(tidy_path)]], _NULL_IS_EMPTY]
PathsOrFolders = Annotated[
    Paths, AfterValidator(lambda paths: [path.rstrip("/ ") or path for path in paths])
]


class _Written(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _within_limits(cls, data: Any) -> Any:
        """Counted first, so that thousands of items are not validated in vain."""
        data = respelled(data, fields := cls.model_fields)
        for key, most, unit in _LIMITS if isinstance(data, dict) else ():
            if key in fields and isinstance(items := data.get(key), list) and len(items) > most:
                raise ValueError(f"{len(items)} {key} is over the limit of {most} {unit}")
        return data

    def fingerprint(self) -> str:
        return digest(self.model_dump(exclude_defaults=True))[:16]


class Task(_Written):
    id: Identifier
    title: Line
    description: Prose = ""
    create: Paths = []
    modify: Paths = []
    delete: Paths = []
    uses: PathsOrFolders = []

    @property
    def written(self) -> list[str]:
        return [*self.create, *self.modify, *self.delete]

    def files_by_verb(self) -> list[tuple[str, list[str]]]:
        lists = {"create": self.create, "modify": self.modify, "delete": self.delete}
        return [(verb, paths) for verb, paths in {**lists, "uses": self.uses}.items() if paths]


class Ticket(_Written):
    id: Identifier
    title: Line
    description: Prose = ""
    depends_on: Annotated[Identifier | None, BeforeValidator(_single_parent)] = None
    acceptance_criteria: Lines = []
    tasks: list[Task] = Field(min_length=1)

    @property
    def names_its_files(self) -> bool:
        """Each task says what it writes, and one says where that meets the existing code."""
        own = {path for task in self.tasks for path in task.create}
        named = {path for task in self.tasks for path in (*task.written, *task.uses)}
        return all(task.written for task in self.tasks) and bool(named - own)


class PlanContent(_Written):
    title: Line
    summary: Prose = ""
    assumptions: Lines = []
    tickets: list[Ticket] = Field(min_length=1)

    def ticket(self, ticket_id: str) -> Ticket:
        return {ticket.id: ticket for ticket in self.tickets}[ticket_id]

    def tasks(self) -> list[tuple[Ticket, Task]]:
        return [(ticket, task) for ticket in self.tickets for task in ticket.tasks]

    def ids(self) -> list[str]:
        return [ticket.id for ticket in self.tickets] + [task.id for _, task in self.tasks()]

    def ancestors(self, ticket: Ticket) -> list[Ticket]:
        """Parent first. It ends early where a hand edit has left a circle or a missing parent."""
        others = {other.id: other for other in self.tickets if other.id != ticket.id}
        found = []
        while ticket.depends_on in others:
            ticket = others.pop(ticket.depends_on)
            found.append(ticket)
        return found


class Discovery(BaseModel):
    """The files that a ticket's work will touch or learn from."""

    create: Paths = []
    modify: Paths = []
    read: Paths = []
