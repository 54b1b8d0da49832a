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
    # What the reviewer asked for. To the gates it counts like the words of a task.
    request: str = ""
    # The model's own account of its change.
    summary: str = ""
    outcome: Literal["changed", "unchanged", "failed"] | None = None
    # Fixed before it is sent, so that any clone sends the same one, or finds it.
    reply: str = ""
    replied: bool = False


class Review(BaseModel):
    # Closed without being merged.
    closed: bool = False
    # Its merge or closing has reached the ticket.
    ended: bool = False
    # A local branch that is at one of these holds nothing that origin has not had.
    seen_on_origin: list[str] = []
    # Of checked commits that we have rebased. The change is the same, so its verdicts stand.
    rebased_trees: list[str] = []
    # The commit that a restack could not reach without a person.
    stuck_before: str | None = None
    # By the task id in their commits' trailers.
    answers: dict[str, Answer] = {}
    # The markers of our other comments.
    notes: list[str] = []

    def saw_on_origin(self, *commits: str) -> None:
        self.seen_on_origin = list(dict.fromkeys([*self.seen_on_origin, *commits]))
