"""One batch: follow up open PRs, finish approved plans, then plan what is new."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from plan_to_pr.core.contention import Overtaken, PlanBusy
from plan_to_pr.core.errors import (
    BranchBusy,
    BudgetReached,
    ExitCode,
    NotApproved,
    PlanRejected,
    PlanToPrError,
    TryLater,
    WorkFailed,
)
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import count
from plan_to_pr.governance.outcomes import exit_code_of
from plan_to_pr.pipeline.batch import requests
from plan_to_pr.pipeline.batch.allowance import BatchBudgetReached
from plan_to_pr.pipeline.batch.steps import Steps
from plan_to_pr.pipeline.batch.summary import Item, Summary
from plan_to_pr.pipeline.batch.survey import Survey
from plan_to_pr.pipeline.project import Project

# When plans end in different ways, the batch exits with the first of these.
_WORST_FIRST = (ExitCode.BUG, ExitCode.USAGE, ExitCode.FAILED, ExitCode.BUDGET, ExitCode.TRY_LATER)


@dataclass(frozen=True)
class BatchOptions:
    requests: Path | None = None
    label: str | None = None
    only: str | None = None
    jobs: int = 4
    retry_parked: bool = False


@dataclass
class Batch:
    project: Project
    options: BatchOptions
    # Told what is done next, and to which plan.
    announce: Callable[[str], None]
    # Whole also when `run` raises.
    summary: Summary = field(default_factory=Summary)
    _errors: list[Exception] = field(default_factory=list)

    def run(self) -> None:
        options, survey = self.options, Survey(self.project)
        try:
            wanted = requests.from_file(options.requests) if options.requests else []
            self.project.repo.identity()
            survey.refresh()
            self._work_through(survey, wanted)
        except PlanToPrError as error:
            self.summary.stopped = redact(error.message)
            raise
        except KeyboardInterrupt:
            self.summary.stopped = "Interrupted."
            raise
        finally:
            self._take_stock(survey)
        if self._errors:
            raise self._worst()

    def _work_through(self, survey: Survey, wanted: list[requests.Request]) -> None:
        options = self.options
        steps = Steps(self.project, survey, self.summary, self.announce, options.retry_parked)
        plan_ids = [name for name in survey.plans if options.only in (None, name)]
        # First, since PRs that have merged make room under the cap.
        for plan_id in plan_ids:
            with self._alone(plan_id):
                steps.follow_up(plan_id)
        for plan_id in plan_ids:
            with self._alone(plan_id):
                steps.execute(plan_id, options.jobs)
        if label := options.label:
            with self._alone(None):
                wanted = wanted + requests.from_board(self.project, label)
        for request in {request.plan_id: request for request in wanted}.values():
            with self._alone(request.plan_id, f"{request.source}: "):
                steps.plan(request)

    @contextmanager
    def _alone(self, plan_id: str | None, source: str = "") -> Iterator[None]:
        """Keeps one plan's trouble from the others."""
        listed = len(self.summary.failed)
        try:
            yield
        except (NotApproved, PlanRejected) as error:
            self.summary.deferred.append(_item(plan_id, error))
        except PlanBusy as error:
            if not any(item.plan == plan_id for item in self.summary.deferred):
                self.summary.deferred.append(_item(plan_id, error))
        except Exception as error:
            if _stops_the_batch(error):
                raise
            self._errors.append(error)
            if isinstance(error, TryLater | BudgetReached):
                self.summary.deferred.append(_item(plan_id, error, source))
            elif not (isinstance(error, WorkFailed) and len(self.summary.failed) > listed):
                self.summary.failed.append(_item(plan_id, error, source))

    def _take_stock(self, survey: Survey) -> None:
        self.summary.open_prs = survey.open_pulls()
        for plan_id, glance in survey.plans.items():
            chosen = self.options.only in (None, plan_id) or plan_id in self.summary.planned
            if chosen and glance.awaits_approval:
                note = "" if glance.approval == "missing" else f" (approval {glance.approval})"
                step = f"Run `plan-to-pr approve --plan {plan_id}`."
                item = Item(plan=plan_id, text=glance.plan.title + note, next_step=step)
                self.summary.awaiting_approval.append(item)
        for plan_id, error in survey.unreadable.items():
            if self.options.only in (None, plan_id):
                self._errors.append(error)
                self.summary.failed.append(_item(plan_id, error))

    def _worst(self) -> Exception:
        codes = [int(code) for code in _WORST_FIRST]
        worst = min(self._errors, key=lambda error: codes.index(exit_code_of(error)))
        if not isinstance(worst, PlanToPrError) or len(self._errors) == 1:
            return worst
        others = count(len(self._errors) - 1, "other problem")
        together = WorkFailed(f"{worst.message} The summary lists {others}.", worst.next_step)
        together.exit_code = worst.exit_code
        return together


def _stops_the_batch(error: Exception) -> bool:
    """A quota or an outage would meet every other plan too."""
    if isinstance(error, BranchBusy | Overtaken):
        return False
    stopped = exit_code_of(error) in (ExitCode.REFUSED, ExitCode.INTERRUPTED)
    return stopped or isinstance(error, BatchBudgetReached | TryLater)


def _item(plan_id: str | None, error: Exception, source: str = "") -> Item:
    if isinstance(error, PlanToPrError):
        return Item(plan=plan_id, text=redact(source + error.message), next_step=error.next_step)
    return Item(plan=plan_id, text=redact(f"{source}{type(error).__name__}: {error}"))
