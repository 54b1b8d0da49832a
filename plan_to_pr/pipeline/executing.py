"""Phase 4: branches, commits and draft PRs."""

from contextlib import suppress
from functools import cache, partial

from plan_to_pr.core.errors import PlanToPrError, WorkFailed
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.text import count
from plan_to_pr.pipeline.checks.check_facts import warn_of_gaps
from plan_to_pr.pipeline.checks.checking import Checking
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.publish.delivery import Delivery
from plan_to_pr.pipeline.standing import require_approval
from plan_to_pr.pipeline.ticketing import TicketDesk
from plan_to_pr.pipeline.user_text import accept_text
from plan_to_pr.pipeline.work.merge_check import check_merges
from plan_to_pr.pipeline.work.scheduler import run_tickets, stops_the_run
from plan_to_pr.pipeline.work.selection import ExecuteOptions, accepted_task, selected_tickets
from plan_to_pr.pipeline.work.ticket_run import TicketRunner


def execute(opened: OpenPlan, options: ExecuteOptions) -> None:
    project, execution = opened.project, opened.execution
    require_approval(project, opened.folder, opened.plan)
    project.repo.identity()
    base = opened.meet_base()
    tickets, accepted = selected_tickets(opened, options.tickets), accepted_task(opened, options)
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
        return calls <= project.config.budget.calls_left(execution.spend)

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
