"""Someone else got to one plan first. That says nothing about other plans."""

from plan_to_pr.core.errors import TryLater


class PlanBusy(TryLater):
    """Another run holds the plan, and this one has done nothing to it."""


class Overtaken(TryLater):
    """The plan's lease or one of its branches changed hands during the run."""
