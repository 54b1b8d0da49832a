"""The calls that a plan should still need, against its budget."""

from dataclasses import dataclass

from plan_to_pr.core.config import BudgetConfig
from plan_to_pr.core.text import count
from plan_to_pr.pipeline.report import PlanReport


@dataclass(frozen=True)
class Forecast:
    text: str
    warnings: list[str]


def forecast_for(plan: PlanReport, budget: BudgetConfig) -> Forecast:
    left = budget.calls_left(plan.spend)
    too_few = "budget.max_calls will stop this plan part-way; it resumes once raised."
    return Forecast(
        f"{count(plan.expected_calls, 'more model call')} if nothing needs repair "
        f"(budget: {count(left, 'call')} left, ${budget.max_usd:.2f} in all)",
        [too_few] if plan.expected_calls > left else [],
    )
