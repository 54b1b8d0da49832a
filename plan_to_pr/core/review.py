"""What has happened to a ticket's PR since it was opened. It is part of execution.json."""

from typing import Literal

from pydantic import BaseModel


class Answer(BaseModel):
    """How far one review comment, or one repair of failed checks, has come."""

    kind: Literal["comment", "ci"]
    # The comment's id, or the commit on which the checks failed.
    about: str
    thread: str | None = None
    # The reply's first words, which say what is answered.
    opening: str
    # The model's own account of its change.
    summary: str = ""
    outcome: Literal["changed", "unchanged", "failed"] | None = None
    # Fixed before it is sent, so that any clone sends the same one, or finds it.
    reply: str = ""
    replied: bool = False


class Stuck(BaseModel):
    """A restack that needs a person."""

    onto: str
    reason: str


class Review(BaseModel):
    # Closed without being merged.
    closed: bool = False
    # Set once the merge has been dealt with.
    merged_into: str | None = None
    # A local branch that is at one of these holds nothing that origin has not had.
    seen_on_origin: list[str] = []
    stuck: Stuck | None = None
    # By the task id in their commits' trailers.
    answers: dict[str, Answer] = {}

    def saw_on_origin(self, *commits: str) -> None:
        self.seen_on_origin = list(dict.fromkeys([*self.seen_on_origin, *commits]))
