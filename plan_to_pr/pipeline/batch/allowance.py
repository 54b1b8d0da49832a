"""The batch's budget. Each plan's own is lowered to what the batch has left."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from plan_to_pr.core.config import BudgetConfig
from plan_to_pr.core.errors import BudgetReached
from plan_to_pr.core.oversight import Oversight
from plan_to_pr.core.spend import CallRecord, Spend
from plan_to_pr.core.text import count
from plan_to_pr.pipeline.project import Project


class BatchBudgetReached(BudgetReached):
    """Unlike one plan's, it stops the batch."""


@dataclass
class _Counting:
    inner: Oversight
    calls: list[CallRecord] = field(default_factory=list)

    def check(self, action: str) -> None:
        self.inner.check(action)

    def note(self, call: CallRecord) -> None:
        self.inner.note(call)

    def report(self, call: CallRecord) -> None:
        self.calls.append(call)
        self.inner.report(call)

    def name_plan(self, plan_id: str) -> None:
        """A batch is one run over many plans."""


@contextmanager
def within_allowance(project: Project, by_plan: Spend, by_batch: Spend) -> Iterator[Project]:
    """What the block spends through the project that it is given is added to `by_batch`."""
    own, batch = project.config.budget, project.config.batch
    calls_before, counting = by_plan.calls, _Counting(project.oversight)
    lowered = BudgetConfig(
        max_usd=min(own.max_usd, by_plan.usd + max(0, batch.max_total_usd - by_batch.usd)),
        max_calls=min(own.max_calls, calls_before + max(0, batch.max_total_calls - by_batch.calls)),
    )
    config = project.config.model_copy(update={"budget": lowered})
    try:
        try:
            yield replace(
                project, settings=replace(project.settings, config=config), oversight=counting
            )
        finally:
            for call in counting.calls:
                by_batch.add(call)
    except BudgetReached:
        out_of_calls = calls_before + len(counting.calls) >= lowered.max_calls
        setting = "max_calls" if out_of_calls else "max_usd"
        if getattr(lowered, setting) == getattr(own, setting):
            raise
        setting = setting.replace("max_", "max_total_")
        raise BatchBudgetReached(
            f"The batch's budget is reached: {count(by_batch.calls, 'call')} made, "
            f"{by_batch.cost()}, and batch.{setting} is {getattr(batch, setting):g}.",
            f"The next batch goes on from here. To do more in one, raise batch.{setting}.",
        ) from None
