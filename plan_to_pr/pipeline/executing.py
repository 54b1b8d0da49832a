"""Phase 4: branches, commits and draft PRs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from plan_to_pr.core.errors import PlanToPrError, UsageError, WorkFailed
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.text import count
from plan_to_pr.pipeline.approval import require_approval
from plan_to_pr.pipeline.check_facts import warn_of_gaps
from plan_to_pr.pipeline.checking import Checking
from plan_to_pr.pipeline.delivery import Delivery
from plan_to_pr.pipeline.merge_check import check_merges
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.scheduler import run_tickets, stops_the_run
from plan_to_pr.pipeline.ticket_branch import planned_branch
from plan_to_pr.pipeline.ticket_run import TicketRunner
from plan_to_pr.pipeline.ticketing import TicketDesk
from plan_to_pr.pipeline.user_text import accept_text
from plan_to_pr.state.folder import TICKETS
from plan_to_pr.workspace.detect import resolve_commands


@dataclass(frozen=True)
class ExecuteOptions:
    tickets: Sequence[str] = ()
    jobs: int = 4
    hint: str | None = None
    accept: str | None = None


def execute(opened: OpenPlan, options: ExecuteOptions) -> None:
    project, execution = opened.project, opened.execution
    require_approval(project, opened.folder, opened.plan)
    project.repo.identity()
    base = opened.meet_base()
    tickets, accepted = _selected(opened, options.tickets), _accepted_task(opened, options)
    prompter = cache(partial(Prompter, project, opened.ledger))
    checking = Checking.open(opened, base)
    if any(task.id != accepted for ticket in tickets for task in execution.unfinished(ticket)):
        prompter()
        project.warn_of_unused_work(opened.plan.base)
        warn_of_gaps(project, checking.baselines.projects)
    desk, delivery = TicketDesk(opened), Delivery(opened)
    for ticket in opened.plan.tickets:
        if ticket in tickets and execution.unfinished(ticket):
            checking.require_usable_base(ticket)
        elif ticket.id in execution.tickets and execution.tickets[ticket.id].merged:
            checking.record_verdicts(ticket)
    if options.hint is not None:
        _give_hint(opened, tickets, accept_text(options.hint, "hint"))
    with opened.ledger.change():
        desk.file_all()

    def fits_budget(ticket: Ticket, running: list[Ticket]) -> bool:
        """Better one finished ticket than two halves."""
        calls = sum(map(execution.expected_calls, [ticket, *running]))
        return calls <= project.config.budget.max_calls - execution.spend.calls

    runner = TicketRunner(opened, desk, delivery, prompter, checking, accepted)
    ended = run_tickets(tickets, runner.run, options.jobs, fits_budget)
    errors = {name: error for name, error in ended.items() if error}
    for name, error in errors.items():
        if not isinstance(error, WorkFailed):
            project.progress.finish(name, "stopped", ok=False)
    if not any(map(stops_the_run, errors.values())):
        check_merges(opened)
    if errors:
        # What stopped the run is the news, even if origin is down as well.
        with suppress(PlanToPrError):
            opened.share("Record the run")
        raise _worst(opened, errors)
    opened.share("Record the run")


def dry_run(opened: OpenPlan, options: ExecuteOptions) -> list[str]:
    """The steps that `execute` would take."""
    require_approval(opened.project, opened.folder, opened.plan)
    base = opened.meet_base()
    test = resolve_commands(opened.project.config.checks, opened.project.repo, base).test
    filed = opened.folder.load(TICKETS)
    steps = [
        f"file ticket {ticket.id}: {ticket.title}"
        for ticket in opened.plan.tickets
        if not filed or ticket.id not in filed.tickets
    ]
    chosen, accepted = _selected(opened, options.tickets), _accepted_task(opened, options)
    for ticket in sorted(chosen, key=lambda ticket: len(opened.plan.ancestors(ticket))):
        steps += [f"{ticket.id}: {step}" for step in _ticket_steps(opened, ticket, test, accepted)]
    return steps


def _ticket_steps(
    opened: OpenPlan, ticket: Ticket, test: str, accepted: str | None
) -> Iterator[str]:
    plan, execution = opened.plan, opened.execution
    record, left = execution.tickets.get(ticket.id), execution.unfinished(ticket)
    if not (record and record.head):
        name = record.branch if record else planned_branch(opened, ticket)
        yield f"create {name} from {ticket.depends_on or plan.base}"
    checking = f"run `{test}`" if test else "run no tests"
    to_write = [task for task in left if task.id != accepted]
    if to_write != left:
        yield f"take your commit as {accepted}, {checking}"
    if to_write and execution.expected_calls(ticket) > len(left):
        yield "choose the files to show (1 model call)"
    for task in to_write:
        yield f"write {task.id} {task.title} (1 model call), {checking}, commit"
    if execution.state_of(ticket) not in ("in review", "done") or left:
        yield f"{'push, and ' if plan.destination.push else ''}open or update the draft PR"


def _selected(opened: OpenPlan, names: Sequence[str]) -> list[Ticket]:
    """Started tickets come first, so that a small quota ends in whole PRs."""
    plan, execution = opened.plan, opened.execution
    by_name = {ticket.id.lower(): ticket for ticket in plan.tickets}
    wanted = _named(names) or set(by_name)
    if unknown := sorted(wanted - by_name.keys()):
        raise UsageError(
            f"Plan {plan.id} has no ticket {unknown[0].upper() or 'with an empty id'}.",
            f"Give --ticket one of: {', '.join(ticket.id for ticket in plan.tickets)}.",
        )
    chosen = [ticket for name, ticket in by_name.items() if name in wanted]
    for ticket in chosen:
        parent = plan.ticket(ticket.depends_on) if ticket.depends_on else None
        if parent and parent not in chosen and _is_unready(opened, parent):
            raise UsageError(
                f"{ticket.id} builds on {parent.id}, which is not finished.",
                f"Add --ticket {parent.id}, or leave --ticket out.",
            )
    merged = {name for name, record in execution.tickets.items() if record.merged}
    open_tickets = [ticket for ticket in chosen if ticket.id not in merged]
    open_tickets = [ticket for ticket in open_tickets if not _is_given_up(opened, ticket)]
    return sorted(open_tickets, key=lambda ticket: ticket.id not in execution.tickets)


def _is_unready(opened: OpenPlan, ticket: Ticket) -> bool:
    execution = opened.execution
    return bool(execution.unfinished(ticket)) or execution.state_of(ticket) == "failed"


def _is_given_up(opened: OpenPlan, ticket: Ticket) -> bool:
    closed = opened.execution.closed_under(opened.plan, ticket)
    if closed:
        opened.project.progress.warn(
            f"{ticket.id} is skipped: the PR of {closed} was closed unmerged."
        )
    return closed is not None


def _named(lists: Sequence[str]) -> set[str]:
    """An empty --ticket, as from an unset variable, must not come to mean every ticket."""
    return {name for text in lists for name in re.findall(r"[^\s,;]+", text.lower()) or [""]}


def _accepted_task(opened: OpenPlan, options: ExecuteOptions) -> str | None:
    if (name := options.accept) is None:
        return None
    for ticket, task in opened.plan.tasks():
        if task.id.lower() != name.strip().lower():
            continue
        if options.tickets and ticket.id.lower() not in _named(options.tickets):
            raise UsageError(
                f"{task.id} belongs to {ticket.id}, which --ticket leaves out.",
                f"Add --ticket {ticket.id}, or leave --ticket out.",
            )
        if task not in opened.execution.unfinished(ticket):
            opened.project.progress.note(f"{task.id} is finished, so there is nothing to accept.")
        return task.id
    raise UsageError(
        f"Plan {opened.plan.id} has no task {name}.",
        f"Run `plan-to-pr show --plan {opened.plan.id}` to see the tasks' ids.",
    )


def _give_hint(opened: OpenPlan, tickets: list[Ticket], hint: str) -> None:
    records = {t.id: opened.execution.tickets.get(t.id) for t in tickets}
    failed = {name: r.failure.task for name, r in records.items() if r and r.failure}
    for ticket_id, task_id in failed.items():
        if task_id:
            with opened.ledger.change_task(ticket_id, task_id) as task:
                task.hint = hint
    if not any(failed.values()):
        opened.project.progress.warn("No task has failed, so the hint is not used.")


def _worst(opened: OpenPlan, errors: dict[str, BaseException]) -> BaseException:
    stoppers = [error for error in errors.values() if stops_the_run(error)]
    if stoppers:
        return min(stoppers, key=lambda error: isinstance(error, PlanToPrError))
    failed = {name: error for name, error in errors.items() if isinstance(error, WorkFailed)}
    if not failed:
        return next(iter(errors.values()))
    plan_id = opened.plan.id
    advice = next((error.next_step for error in failed.values() if error.next_step), None)
    return WorkFailed(
        f"{count(len(failed), 'ticket')} failed and got no PR: {', '.join(sorted(failed))}.",
        f"`plan-to-pr show --plan {plan_id}` gives the diff and the log. "
        + (
            advice
            or f"Then run `plan-to-pr execute --plan {plan_id}`, with --hint TEXT to advise the "
            "model, or with --accept TASK after committing it yourself."
        ),
    )
