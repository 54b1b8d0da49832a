"""What a batch does to one plan or request. Each step looks first, and leases only for work."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from plan_to_pr.core.errors import PlanToPrError, WorkFailed
from plan_to_pr.core.execution import Execution, Failure
from plan_to_pr.core.records import Plan
from plan_to_pr.pipeline import executing
from plan_to_pr.pipeline.batch.allowance import within_allowance
from plan_to_pr.pipeline.batch.choosing import Choice, choose
from plan_to_pr.pipeline.batch.parking import RequestStrikes, strike_ticket, ticket_strikes
from plan_to_pr.pipeline.batch.requests import Request
from plan_to_pr.pipeline.batch.summary import Item, Summary
from plan_to_pr.pipeline.batch.survey import Survey, open_pulls
from plan_to_pr.pipeline.follow_up import follow_up, needs_follow_up
from plan_to_pr.pipeline.open_plan import OpenPlan, open_plan, under_lease
from plan_to_pr.pipeline.planning import conclude, make_plan
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.publish.destination import configured_destination
from plan_to_pr.pipeline.work.selection import ExecuteOptions
from plan_to_pr.state.folder import PENDING, PlanFolder
from plan_to_pr.state.ledger import Ledger


@dataclass
class Steps:
    project: Project
    survey: Survey
    summary: Summary
    announce: Callable[[str], None]
    retry_parked: bool

    def __post_init__(self) -> None:
        self._strikes_at_start = {
            plan_id: {t.id: ticket_strikes(seen.execution, t) for t in seen.plan.tickets}
            for plan_id, seen in self.survey.plans.items()
        }

    def follow_up(self, plan_id: str) -> None:
        seen = self.survey.plans.get(plan_id)
        if not (seen and seen.is_approved and needs_follow_up(seen.plan, seen.execution)):
            return
        with self._opened(plan_id) as opened:
            self.announce(f"Following up {plan_id}")
            done = self.summary.followed_up
            follow_up(opened, lambda line: done.append(Item(plan=plan_id, text=line)))

    def execute(self, plan_id: str, jobs: int) -> None:
        choice = self._choice_at_a_glance(plan_id)
        if choice.work:
            # Other runners have been at work since the last look.
            self.survey.refresh()
            choice = self._choice_at_a_glance(plan_id)
        try:
            if choice.work:
                with self._opened(plan_id) as opened:
                    choice = self._choose(opened.plan, opened.execution)
                    if choice.work:
                        self.announce(f"Executing {plan_id}")
                        self._execute(opened, choice, jobs)
        finally:
            self._explain(plan_id, choice)

    def plan(self, request: Request) -> None:
        folder = self._folder(request.plan_id)
        if self._is_planned(request, folder):
            return
        pushes = configured_destination(self.project).push
        with under_lease(self.project, request.plan_id, pushes) as project:
            self.survey.refresh()
            if self._is_planned(request, folder):
                return
            strikes = RequestStrikes(project, request, pushes)
            if not self.retry_parked and (failed := strikes.count()) >= self._park_after:
                text = f"{request.source}: planning failed in {_batches(failed)}: {request.title}"
                advice = "Reword the request, or run `plan-to-pr batch --retry-parked`."
                self.summary.parked.append(Item(plan=folder.id, text=text, next_step=advice))
                return
            self.announce(f"Planning {folder.id}")
            try:
                spent = Ledger(folder).execution.spend
                with within_allowance(project, spent, self.summary.spend) as limited:
                    make_plan(limited, request.text, plan_id=folder.id)
            except WorkFailed:
                with suppress(PlanToPrError):
                    strikes.add()
                raise
            conclude(folder)
        self.summary.planned.append(folder.id)
        self.survey.look_here(folder)

    def _is_planned(self, request: Request, folder: PlanFolder) -> bool:
        """A plan whose push failed is still pending, and planning it again only pushes it."""
        if folder.id in self.survey.on_origin:
            return True
        seen = self.survey.plans.get(folder.id)
        unpushed = seen is not None and seen.approval == "missing" and folder.has(PENDING)
        return not unpushed and self.survey.answers(request)

    @contextmanager
    def _opened(self, plan_id: str) -> Iterator[OpenPlan]:
        folder = self._folder(plan_id)
        with open_plan(self.project, folder, leased=True, unattended=True) as opened:
            spent = opened.execution.spend
            try:
                with within_allowance(opened.project, spent, self.summary.spend) as limited:
                    opened.project = limited
                    yield opened
            finally:
                self.survey.look_here(folder)

    def _execute(self, opened: OpenPlan, choice: Choice, jobs: int) -> None:
        records = opened.execution.tickets
        had_pulls = {name for name, record in records.items() if record.pull}
        failures = {name: record.failure for name, record in records.items()}
        try:
            tickets = [ticket.id for ticket in choice.work]
            executing.execute(opened, ExecuteOptions(tickets, jobs))
        finally:
            self._list_pulls(opened, had_pulls)
            struck = self._strike(opened, choice, failures)
            # What ended the run is the news, even if origin is down as well.
            with suppress(PlanToPrError):
                if struck:
                    opened.share("Count the batch's failures")
                if opened.plan.destination.push:
                    opened.unfinished_work.leave(opened.project.oversight)

    def _list_pulls(self, opened: OpenPlan, had_pulls: set[str]) -> None:
        for name, record in opened.execution.tickets.items():
            if record.pull and name not in had_pulls:
                url = record.pull.link.url
                url = url if "://" in url else str(opened.folder.path / url)
                item = Item(plan=opened.plan.id, ticket=name, text=record.pull.title, url=url)
                self.summary.opened.append(item)

    def _strike(
        self, opened: OpenPlan, choice: Choice, before: Mapping[str, Failure | None]
    ) -> bool:
        """A failure that the run did not get to retry is the very object that it was before."""
        plan_id, struck = opened.plan.id, False
        for ticket in choice.work:
            record = opened.execution.tickets.get(ticket.id)
            if record and record.failure and record.failure is not before.get(ticket.id):
                with opened.ledger.change() as execution:
                    strike_ticket(execution, ticket)
                tries = f"batch {ticket_strikes(execution, ticket)} of {self._park_after}"
                text = f"{_cause(record.failure)} ({tries} before parking)"
                advice = f"`plan-to-pr show --fetch --plan {plan_id}` gives the diff and the log."
                item = Item(plan=plan_id, ticket=ticket.id, text=text, next_step=advice)
                self.summary.failed.append(item)
                struck = True
        return struck

    def _explain(self, plan_id: str, choice: Choice) -> None:
        for ticket in choice.parked:
            execution = self.survey.plans[plan_id].execution
            failure = execution.tickets[ticket.id].failure
            text = f"Failed in {_batches(ticket_strikes(execution, ticket))}: {_cause(failure)}"
            advice = f"Run `plan-to-pr execute --plan {plan_id} --hint TEXT`, or revise the plan."
            item = Item(plan=plan_id, ticket=ticket.id, text=text, next_step=advice)
            self.summary.parked.append(item)
        for ticket in choice.over_cap:
            text = f"batch.max_open_prs is {self.project.config.batch.max_open_prs}."
            advice = "Merge or close PRs, or raise it."
            item = Item(plan=plan_id, ticket=ticket.id, text=text, next_step=advice)
            self.summary.deferred.append(item)

    def _choice_at_a_glance(self, plan_id: str) -> Choice:
        seen = self.survey.plans.get(plan_id)
        return self._choose(seen.plan, seen.execution) if seen and seen.is_approved else Choice()

    def _choose(self, plan: Plan, execution: Execution) -> Choice:
        in_use = self.survey.open_pulls(without=plan.id) + open_pulls(plan, execution)
        room = self.project.config.batch.max_open_prs - in_use
        park_after = None if self.retry_parked else self._park_after
        return choose(plan, execution, room, park_after, self._strikes_at_start[plan.id])

    @property
    def _park_after(self) -> int:
        return self.project.config.batch.park_after

    def _folder(self, plan_id: str) -> PlanFolder:
        return PlanFolder(self.project.plans.path / plan_id)


def _cause(failure: Failure | None) -> str:
    if failure is None:
        return ""
    return ": ".join(filter(None, (failure.task, failure.reason.partition("\n")[0])))


def _batches(number: int) -> str:
    return "1 batch" if number == 1 else f"{number} batches"
