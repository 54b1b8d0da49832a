"""Follow a plan's PRs through review to their end."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial

from plan_to_pr.core.errors import BranchBusy, PlanToPrError, WorkFailed
from plan_to_pr.core.execution import Execution
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Plan
from plan_to_pr.core.services import Missing, PullStatus
from plan_to_pr.pipeline.checks.checking import Checking
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.publish.delivery import Delivery
from plan_to_pr.pipeline.reconcile import has_merged
from plan_to_pr.pipeline.review.answering import Answering
from plan_to_pr.pipeline.review.pull_desk import PullDesk
from plan_to_pr.pipeline.review.restacking import Restacking
from plan_to_pr.pipeline.standing import require_approval
from plan_to_pr.pipeline.ticketing import TicketDesk
from plan_to_pr.pipeline.work.ticket_branch import open_branch
from plan_to_pr.pipeline.work.ticket_run import TicketRunner
from plan_to_pr.workspace import origin


def needs_follow_up(plan: Plan, execution: Execution) -> bool:
    records = (execution.tickets.get(ticket.id) for ticket in plan.tickets)
    return any(record and record.pull and not record.review.ended for record in records)


def follow_up(opened: OpenPlan, tell: Callable[[str], None]) -> None:
    """`tell` gets a line for each thing done. One PR's trouble does not stop the others."""
    project, plan, records = opened.project, opened.plan, opened.execution.tickets
    require_approval(project, opened.folder, plan)
    if not any(record.pull for record in records.values()):
        return
    project.repo.identity()
    delivery = Delivery(opened)
    pulls = PullDesk.of(opened, delivery)
    tickets = [t for t in plan.tickets if t.id in records and records[t.id].pull]
    tickets.sort(key=lambda ticket: len(plan.ancestors(ticket)))
    # The forge first, so that the base as fetched holds every merge that it has reported.
    statuses = _read_statuses(opened, pulls, tickets) if pulls else {}
    checking = Checking.open(opened, opened.meet_base())
    prompter = cache(partial(Prompter, project, opened.ledger))
    runner = TicketRunner(opened, TicketDesk(opened), delivery, prompter, checking)
    run = _FollowUp(runner, pulls, tell)
    try:
        for ticket in tickets:
            run.attempt(ticket, partial(run.follow, ticket, statuses.get(ticket.id)))
    except PlanToPrError:
        # What stopped the run is the news, even if origin is down as well.
        with suppress(PlanToPrError):
            opened.share("Record the follow-up")
        raise
    opened.share("Record the follow-up")
    if run.problems:
        raise _summed_up(run.problems)


def _read_statuses(
    opened: OpenPlan, pulls: PullDesk, tickets: list[Ticket]
) -> dict[str, PullStatus]:
    repo, statuses = opened.project.repo, {}
    for ticket in tickets:
        record = opened.execution.tickets[ticket.id]
        if record.merged and record.review.ended:
            continue
        try:
            status = statuses[ticket.id] = pulls.status(ticket)
        except Missing as error:
            opened.project.progress.warn(f"The PR of {ticket.id} is left alone. {error.message}")
            continue
        if status.state == "merged":
            # Its branch may be gone, with commits that this clone has never seen.
            origin.fetch_commit(repo, status.head)
            origin.fetch_branch(repo, status.target)
            if _came_too_late(opened, ticket, status):
                continue
        with opened.ledger.change():
            if status.state == "merged":
                record.merged, record.head = True, status.head
            closed = status.state == "closed"
            record.review.ended &= closed and record.review.closed
            record.review.closed = closed
    return statuses


def _came_too_late(opened: OpenPlan, ticket: Ticket, status: PullStatus) -> bool:
    """Merged into a branch whose own PR had merged without it, from where it goes nowhere."""
    repo, records = opened.project.repo, opened.execution.tickets
    return any(
        other.merged
        and other.branch == status.target
        and other.head is not None
        and repo.resolve(other.head) is not None
        and not has_merged(repo, opened.plan, records[ticket.id], status.head, other.head)
        for other in records.values()
    )


@dataclass(frozen=True)
class _FollowUp:
    runner: TicketRunner
    # None on the local forge, where all that can be known is in git.
    pulls: PullDesk | None
    tell: Callable[[str], None]
    problems: list[tuple[str, PlanToPrError]] = field(default_factory=list)

    def attempt(self, ticket: Ticket, work: Callable[[], None]) -> None:
        try:
            work()
        except (WorkFailed, BranchBusy) as error:
            self.problems.append((ticket.id, error))

    def follow(self, ticket: Ticket, status: PullStatus | None) -> None:
        record = self.runner.opened.execution.tickets[ticket.id]
        if record.merged or record.review.closed:
            self._end(ticket, status)
        elif status and status.state == "merged":
            base = self.runner.opened.plan.base
            self.runner.opened.project.progress.warn(
                f"The PR of {ticket.id} was merged into {status.target} after that had merged, so "
                f"{base} lacks its changes and its ticket stays open. Open a PR that takes them "
                f"to {base}."
            )
        elif status or not self.pulls:
            self._tend(ticket, status)

    def _end(self, ticket: Ticket, status: PullStatus | None) -> None:
        opened = self.runner.opened
        record = opened.execution.tickets[ticket.id]
        if record.merged:
            self.runner.checking.record_verdicts(ticket)
        self.runner.desk.refresh(ticket)
        if record.review.ended:
            return
        with opened.ledger.change():
            record.review.ended = True
        target = status.target if status and status.state == "merged" else opened.plan.base
        self._tell(
            ticket,
            f"merged into {target}; its ticket is closed"
            if record.merged
            else "its PR was closed unmerged; its ticket is dropped",
        )

    def _tend(self, ticket: Ticket, status: PullStatus | None) -> None:
        runner, opened, pulls = self.runner, self.runner.opened, self.pulls
        record, tell = opened.execution.tickets[ticket.id], partial(self._tell, ticket)
        restacking = Restacking(opened, ticket, runner.checking, pulls, tell)
        if status:
            restacking.retarget(status)
        if opened.execution.unfinished(ticket):
            opened.project.progress.warn(
                f"{ticket.id} has unfinished tasks, so its PR waits for `plan-to-pr execute`."
            )
            return
        open_branch(opened, ticket, runner.checking.base)
        self.attempt(ticket, restacking.restack)
        # This checks what people have added, and brings the PR and the ticket up to date.
        self.attempt(ticket, partial(runner.run, ticket))
        if not (
            pulls and status and record.head == origin.known_tip(opened.project.repo, record.branch)
        ):
            return
        answering = Answering(runner, ticket, pulls, tell)
        for work in answering.due(status):
            self.attempt(ticket, work)

    def _tell(self, ticket: Ticket, text: str) -> None:
        self.tell(f"{ticket.id}: {text}")


def _summed_up(problems: list[tuple[str, PlanToPrError]]) -> PlanToPrError:
    failed = [error for _, error in problems if isinstance(error, WorkFailed)]
    message = "\n".join(f"{ticket_id}: {error.message}" for ticket_id, error in problems)
    steps = " ".join(dict.fromkeys(error.next_step for _, error in problems if error.next_step))
    return (WorkFailed if failed else BranchBusy)(message, steps)
