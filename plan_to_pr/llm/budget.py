"""The plan's budget, checked before each call and shared by parallel tickets."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from plan_to_pr.core.config import BudgetConfig
from plan_to_pr.core.errors import BudgetReached
from plan_to_pr.core.process import pause
from plan_to_pr.core.spend import Spend
from plan_to_pr.core.text import count


class Budget:
    def __init__(self, limits: BudgetConfig, spend: Spend) -> None:
        self._limits = limits
        self._spend = spend
        self._in_flight: list[float] = []
        self._changed = threading.Condition()

    def calls_left(self) -> int:
        return self._limits.max_calls - self._spend.calls

    @contextmanager
    def reserve(self, usd: float) -> Iterator[None]:
        """Hold room for one call. The caller adds it to the spend before leaving the block."""
        with self._changed:
            while reached := self._limit_reached(usd):
                # Calls in flight may fail or cost less than was held for them.
                if not self._in_flight:
                    raise reached
                self._changed.wait(0.5)
                pause()
            self._in_flight.append(usd)
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(usd)
                self._changed.notify_all()

    def _limit_reached(self, usd: float) -> BudgetReached | None:
        limits, spend = self._limits, self._spend
        if len(self._in_flight) >= self.calls_left():
            setting = "max_calls"
            state = f"{count(spend.calls, 'call')} made, and max_calls is {limits.max_calls}"
        elif usd and spend.usd + sum(self._in_flight) + usd > limits.max_usd:
            setting = "max_usd"
            state = (
                f"{spend.cost()} spent, the next call should cost about ${usd:.4f}, "
                f"and max_usd is {limits.max_usd:g}"
            )
        else:
            return None
        return BudgetReached(
            f"The plan's budget is reached: {state}.",
            f"Raise budget.{setting} in the config, or set PLAN_TO_PR_BUDGET__{setting.upper()}, "
            "then run the same command again to resume.",
        )
