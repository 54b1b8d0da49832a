"""How long work tells the user what it is doing. Implementations are thread-safe."""

from typing import Protocol

from plan_to_pr.core.spend import Spend


class Progress(Protocol):
    """A `subject` is a ticket's id, or the stage for work on the whole plan."""

    def note(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def step(self, subject: str, activity: str, *, wait_seconds: float = 0) -> None: ...

    def spent(self, subject: str, spend: Spend) -> None: ...

    def finish(self, subject: str, outcome: str, *, ok: bool) -> None: ...
