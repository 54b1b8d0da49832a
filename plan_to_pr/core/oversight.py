"""Whoever may say no to a run while it is going."""

from typing import Protocol

from plan_to_pr.core.spend import CallRecord


class Oversight(Protocol):
    """Implementations are thread-safe, and say no by raising."""

    def check(self, action: str) -> None:
        """Before each model call or outside write."""

    def note(self, call: CallRecord) -> None:
        """Before a bought reply is stored, so that no kill hides its cost. It never says no."""

    def report(self, call: CallRecord) -> None:
        """After a bought reply is stored."""

    def name_plan(self, plan_id: str) -> None: ...


class NoOversight:
    def check(self, action: str) -> None:
        """Everything is allowed."""

    def note(self, call: CallRecord) -> None:
        """Nobody is listening."""

    def report(self, call: CallRecord) -> None:
        """Nobody is listening."""

    def name_plan(self, plan_id: str) -> None:
        """Nobody is listening."""
