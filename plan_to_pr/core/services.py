"""What a board or forge adapter implements.

An adapter never retries, and never looks before it creates: both happen above it, once for all.
It raises `core.errors`, and several threads may call it at once.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Generic, Literal, Protocol, TypeVar, runtime_checkable

from plan_to_pr.core.errors import Transient, UsageError
from plan_to_pr.core.records import Link, Place, TicketState
from plan_to_pr.core.service_config import BoardConfig, ForgeConfig, ServiceConfig

C = TypeVar("C", bound=ServiceConfig, covariant=True)
PullState = Literal["open", "merged", "closed"]


class RateLimited(Transient):
    """Unlike after an outage, it is certain that the request had no effect."""


class Missing(UsageError):
    """The service has no such thing, or hides it from this token."""


class Declined(UsageError):
    """The service understood the request and will not do it."""


@dataclass(frozen=True)
class ServiceSetup(Generic[C]):
    kind: Literal["board", "forge"]
    config: C
    place: Place
    # Scheme, host, port and any path, as `url` or origin gives them.
    server: str
    # Whether the user named that server, rather than a file that came with the clone.
    server_is_trusted: bool
    environment: Mapping[str, str]
    plan_folder: Path
    warn: Callable[[str], None]


BoardSetup = ServiceSetup[BoardConfig]
ForgeSetup = ServiceSetup[ForgeConfig]


@dataclass(frozen=True)
class Note:
    """A comment of ours."""

    marker: str
    body: str


@dataclass(frozen=True)
class Content:
    # Unique to one ticket of one plan. A create must store it in the same request.
    marker: str
    ticket_id: str
    title: str
    # Markdown.
    body: str
    # Nothing older can be ours, so a search may stop there.
    since: datetime


@dataclass(frozen=True)
class TicketContent(Content):
    state: TicketState
    # The body has both already; these are for boards with checklists or attachments.
    checklist: tuple[tuple[str, bool], ...] = ()
    pull_url: str | None = None


@dataclass(frozen=True)
class PullContent(Content):
    branch: str
    target: str
    # The repository's own. It goes once, below our text, for people to fill in.
    template: str = ""


@dataclass(frozen=True)
class Changed:
    """What is new on our side. The rest stays as people have left it."""

    # The first update after a create, which adds what the create could not.
    first: bool = False
    title: bool = False
    state: bool = False
    # Tells our lines from those that a person has put among them.
    previous_body: str = ""


@dataclass(frozen=True)
class Request:
    """A ticket that a person wrote."""

    link: Link
    title: str
    body: str


@dataclass(frozen=True)
class PullStatus:
    state: PullState
    head: str
    target: str
    draft: bool


@dataclass(frozen=True)
class ReviewComment:
    # Unique within its PR.
    id: str
    author: str
    can_write: bool
    body: str
    # Where a reply goes; None for the PR's own conversation.
    thread: str | None = None
    path: str | None = None
    line: int | None = None
    # False also where the forge does not say.
    resolved: bool = False
    # The marker of a `Note`. Anyone can type one.
    marker: str | None = None


@dataclass(frozen=True)
class FailedCheck:
    name: str
    url: str
    # The log's end, or the check's own summary where the forge holds no log.
    log: str


class Board(Protocol):
    def check(self) -> str:
        """Prove access without changing anything, and say what was proved."""

    def find_ticket(self, content: TicketContent) -> Link | None:
        """The oldest ticket with this marker: open or closed, whoever made it."""

    def create_ticket(self, content: TicketContent) -> Link:
        """One write. `update_ticket` always follows."""

    def update_ticket(self, link: Link, content: TicketContent, changed: Changed) -> None:
        """Safe to repeat. It keeps what people have added, and reopens nothing."""


@runtime_checkable
class Comments(Protocol):
    """A board whose tickets take comments."""

    def has_comment(self, link: Link, marker: str) -> bool: ...

    def add_comment(self, link: Link, note: Note) -> None: ...


@runtime_checkable
class Requests(Protocol):
    """A board on which people ask for work."""

    def read_ticket(self, reference: str) -> Request:
        """By key or by web address."""

    def labelled_tickets(self, label: str) -> list[Request]:
        """The open ones, oldest first, without those that we filed."""


@runtime_checkable
class HasColumns(Protocol):
    """A board whose states are lists or statuses that people have named."""

    def columns(self) -> dict[TicketState, str]:
        """Where each state goes. A ticket stays put for a state that is left out."""


@runtime_checkable
class Surveys(Protocol):
    def survey(self) -> list[str]:
        """A line for each board that the token can see. It works with no board chosen."""


class Forge(Protocol):
    def check(self) -> str:
        """Prove access without changing anything, and say what was proved."""

    def find_pull(self, content: PullContent) -> Link | None:
        """The PR from this repository's branch, in any state and with any target."""

    def create_pull(self, content: PullContent) -> Link:
        """One write, which opens a draft unless `forge.draft` is off. `update_pull` follows."""

    def update_pull(self, link: Link, content: PullContent, changed: Changed) -> None:
        """Safe to repeat. It keeps people's text, the target, and whether it is a draft."""


@runtime_checkable
class Reviews(Protocol):
    """A forge on which PRs are reviewed, checked and merged."""

    def file_url(self, branch: str, path: str) -> str: ...

    def pull_status(self, link: Link) -> PullStatus: ...

    def retarget(self, link: Link, target: str) -> None: ...

    def review_comments(self, link: Link) -> list[ReviewComment]:
        """What people have said, ours included; oldest first within a thread."""

    def reply(self, link: Link, thread: str | None, note: Note) -> None: ...

    def failed_checks(self, link: Link) -> list[FailedCheck]:
        """Of the PR's newest commit. A check that is still running has not failed."""
