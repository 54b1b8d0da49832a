"""The plan's budget, checked before each call and shared by parallel tickets."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from plan_to_pr.core.config import BudgetConfig
from plan_to_pr.core.errors import BudgetReached
from plan_to_pr.core.process import pause
from plan_to_pr.core.spend import Spend
from plan_to_pr.core.text import count

# A call that can afford a shorter reply than this would probably be wasted.
_SHORTEST_USEFUL_REPLY_TOKENS = 4000


@dataclass(frozen=True)
class Quote:
    """The most that one call can cost."""

    prompt_usd: float
    usd_per_output_token: float
    output_tokens: int

    def usd(self, output_tokens: int) -> float:
        return self.prompt_usd + self.usd_per_output_token * output_tokens


class Budget:
    def __init__(self, limits: BudgetConfig, spend: Spend) -> None:
        self._limits = limits
        self._spend = spend
        self._in_flight: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, quote: Quote) -> Iterator[int]:
        """Hold room for one call, and give the output tokens that it may ask for.

        The caller adds the call to the spend before leaving the block.
        """
        with self._changed:
            # Calls in flight may fail or cost less than was held for them.
            while self._in_flight and not self._fits(quote):
                self._changed.wait(0.5)
                pause()
            tokens = quote.output_tokens if self._fits(quote) else self._affordable(quote)
            self._in_flight.append(quote.usd(tokens))
        try:
            yield tokens
        finally:
            with self._changed:
                self._in_flight.remove(quote.usd(tokens))
                self._changed.notify_all()

    def out_of_money(self, why: str) -> BudgetReached:
        state = f"{self._spend.cost()} spent, {why}, and max_usd is {self._limits.max_usd:g}"
        return _reached("max_usd", state)

    def _usd_left(self) -> float:
        return max(0, self._limits.max_usd - self._spend.usd - sum(self._in_flight))

    def _fits(self, quote: Quote) -> bool:
        has_call = len(self._in_flight) < self._limits.calls_left(self._spend)
        return has_call and quote.usd(quote.output_tokens) <= self._usd_left()

    def _affordable(self, quote: Quote) -> int:
        if not self._limits.calls_left(self._spend):
            made = count(self._spend.calls, "call")
            raise _reached("max_calls", f"{made} made, and max_calls is {self._limits.max_calls}")
        least = quote.usd(min(_SHORTEST_USEFUL_REPLY_TOKENS, quote.output_tokens))
        if least > self._usd_left():
            raise self.out_of_money(f"the next call needs room for ${least:.4f}")
        return int((self._usd_left() - quote.prompt_usd) / quote.usd_per_output_token)


def _reached(setting: str, state: str) -> BudgetReached:
    return BudgetReached(
        f"The plan's budget is reached: {state}.",
        f"Raise budget.{setting} in the config, or set PLAN_TO_PR_BUDGET__{setting.upper()}, "
        "then run the same command again to resume.",
    )
