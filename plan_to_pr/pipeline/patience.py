"""Waiting out a board's or forge's rate limits and outages."""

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


@dataclass(frozen=True)
class Patience:
    config: ServiceConfig
    progress: Progress

    def run(self, subject: str, operation: Callable[[], T]) -> T:
        """`operation` has to be safe to repeat."""
        outages = limits = 0
        while True:
            try:
                return operation()
            except Transient as error:
                seconds = error.wait_seconds or self.config.pause_seconds * 2 ** min(outages, 5)
                if isinstance(error, RateLimited):
                    limits += 1
                else:
                    outages += 1
                if seconds > _LONGEST_WAIT_SECONDS:
                    raise TryLater(
                        f"{error.message} It asks for a wait of {seconds / 3600:.1f} hours.",
                        error.next_step,
                    ) from None
                if outages > self.config.retries or limits > _RATE_LIMIT_WAITS:
                    raise
                self.wait(subject, f"{error.message} Trying again", seconds)

    def wait(self, subject: str, reason: str, seconds: float) -> None:
        self.progress.step(subject, reason, wait_seconds=seconds)
        pause(seconds)
