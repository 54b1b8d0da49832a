"""Every expected failure, with its exit code and the step that mends it."""

from datetime import datetime
from enum import IntEnum


class ExitCode(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    NOT_APPROVED = 3
    REJECTED = 4
    REFUSED = 5
    BUDGET = 6
    BUG = 70
    TRY_LATER = 75
    INTERRUPTED = 130


class PlanToPrError(Exception):
    exit_code = ExitCode.FAILED

    def __init__(self, message: str, next_step: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.next_step = next_step


class WorkFailed(PlanToPrError):
    """One piece of work failed. Other tickets may go on."""


class UnusableReply(WorkFailed):
    """A reply cannot be used. The message is for the model and the user alike."""


class PromptTooLong(WorkFailed):
    def __init__(self, message: str) -> None:
        super().__init__(
            message,
            "Set model.context_tokens to the model's real window, or use a larger model.",
        )


class UsageError(PlanToPrError):
    exit_code = ExitCode.USAGE


class DamagedState(UsageError):
    """A state file does not parse or validate."""


class NotApproved(PlanToPrError):
    exit_code = ExitCode.NOT_APPROVED


class PlanRejected(PlanToPrError):
    exit_code = ExitCode.REJECTED


class Refused(PlanToPrError):
    """The control plane said no."""

    exit_code = ExitCode.REFUSED


class BudgetReached(PlanToPrError):
    exit_code = ExitCode.BUDGET


class TryLater(PlanToPrError):
    exit_code = ExitCode.TRY_LATER


class Transient(TryLater):
    """An outage or a short rate limit. The caller waits and tries again."""

    def __init__(self, message: str, wait_seconds: float | None = None) -> None:
        super().__init__(message, "Run the same command again later; nothing is lost.")
        self.wait_seconds = wait_seconds


class QuotaExhausted(TryLater):
    """Waiting a minute will not help: a daily quota or the credit has run out."""

    def __init__(self, message: str, resets_at: datetime | None = None) -> None:
        super().__init__(message)
        self.resets_at = resets_at


class BranchBusy(TryLater):
    """A person is using one ticket's branch. Other tickets may go on."""


class Interrupted(PlanToPrError):
    exit_code = ExitCode.INTERRUPTED

    def __init__(self) -> None:
        super().__init__("Interrupted.", "Run the same command again to resume.")
