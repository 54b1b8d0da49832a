"""Waiting out a board's or forge's rate limits and outages."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from plan_to_pr.core.errors import Transient, TryLater
from plan_to_pr.core.process import pause
from plan_to_pr.core.progress import Progress
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import RateLimited

T = TypeVar("T")
# An hourly limit is waited out; a daily one is not.
_LONGEST_WAIT_SECONDS = 3660
_RATE_LIMIT_WAITS = 10
_MOST_WAITS = 60


@dataclass(frozen=True)
class Patience:
    config: ServiceConfig
    progress: Progress

    def run(self, subject: str, operation: Callable[[], T]) -> T:
        """`operation` has to be safe to repeat. Each of its requests has its own retries."""
        failures: Counter[str] = Counter()
        while True:
            try:
                return operation()
            except Transient as error:
                before = failures[error.message]
                seconds = error.wait_seconds or self.config.pause_seconds * 2 ** min(before, 5)
                if seconds > _LONGEST_WAIT_SECONDS:
                    raise TryLater(
                        f"{error.message} It asks for a wait of {seconds / 3600:.1f} hours.",
                        error.next_step,
                    ) from None
                limited = isinstance(error, RateLimited)
                if before >= (_RATE_LIMIT_WAITS if limited else self.config.retries):
                    raise
                if failures.total() >= _MOST_WAITS:
                    raise
                failures[error.message] += 1
                self.wait(subject, f"{error.message} Trying again", seconds)

    def run_alone(self, subject: str, operation: Callable[[], T]) -> T:
        """For work outside any ticket: a row that a wait has opened is ended too."""
        tries, answered = 0, False

        def counted() -> T:
            nonlocal tries
            tries += 1
            return operation()

        try:
            result, answered = self.run(subject, counted), True
            return result
        finally:
            if tries > 1:
                self.progress.finish(subject, "answered" if answered else "stopped", ok=answered)

    def wait(self, subject: str, reason: str, seconds: float) -> None:
        self.progress.step(subject, reason, wait_seconds=seconds)
        pause(seconds)
