"""The commands that take a plan through its four phases, or show where it stands."""

import sys
from contextlib import suppress
from pathlib import Path

from plan_to_pr.cli import views
from plan_to_pr.cli.next_step import next_step_for
from plan_to_pr.cli.session import Session
from plan_to_pr.core.errors import NotApproved, PlanRejected, PlanToPrError, UsageError
from plan_to_pr.pipeline import approval, executing, planning, ticketing
from plan_to_pr.pipeline.destination import request_from_ticket
from plan_to_pr.pipeline.open_plan import OpenPlan, open_plan
from plan_to_pr.pipeline.plan_changes import changes_between
from plan_to_pr.pipeline.report import DamagedPlan, report_all
from plan_to_pr.pipeline.user_text import accept_text, read_request


def plan(
    session: Session,
    request: str | None,
    file: str | None,
    base: str | None,
    from_ticket: str | None = None,
) -> None:
    if [request, file, from_ticket].count(None) != 2:
        raise UsageError(
            "Give the request either in quotes or with --file or --from-ticket.",
            'Run `plan-to-pr plan "REQUEST"` or `plan-to-pr plan --file FILE`.',
        )
    if from_ticket is not None:
        request = request_from_ticket(session.project, from_ticket)
    text = read_request(Path(file)) if file is not None else request or ""
    session.folder = planning.make_plan(session.project, text, base)
    views.show_plan(session.output, session.report())


def revise(session: Session, feedback: str) -> None:
    with open_plan(session.project, session.folder, leased=True) as opened:
        before = opened.plan.approved_fields()
        planning.revise_plan(opened, feedback)
        changes = changes_between(before, opened.plan.approved_fields())
    views.show_plan(session.output, session.report())
    views.show_changes(session.output, "Changed by this revision", changes or ["nothing"])
    session.output.add(changes=changes)


def show(session: Session, fetch: bool = False) -> None:
    if fetch or session.project.plans.is_only_on_origin(session.folder):
        with session.opened():
            pass
    views.show_plan(session.output, session.report())


def status(session: Session) -> None:
    out = session.output
    reports = [session.report()] if session.plan_id else report_all(session.project)
    out.add(plans=reports)
    out.next_step = 'Run `plan-to-pr plan "REQUEST"`.'
    if not reports:
        out.say("There is no plan here yet.")
    # The newest comes last, next to the prompt, and decides the next step.
    for index, report in enumerate(reversed(reports)):
        if index:
            out.say()
        if isinstance(report, DamagedPlan):
            out.say((report.id, "cyan"), "  ", views.state_label(report.state))
            out.say(report.problem, indent=2)
            out.next_step = report.next_step
        else:
            views.show_progress(out, report)
            out.next_step = next_step_for(report)


def approve(session: Session, yes: bool) -> None:
    out = session.output
    with session.opened() as opened:
        review = approval.review(opened)
        interactive = not yes and sys.stdin.isatty()
        if interactive:
            out.talk_on_stderr()
        report = session.report().model_copy(update={"destination": opened.plan.destination})
        views.show_plan(out, report)
        views.show_review(out, report, review, session.project.config.budget)
        out.add(changes=review.changes, commands=review.commands.listed())
        if yes:
            approval.decide(opened, "approved")
        elif not interactive:
            raise UsageError(
                "There is no terminal to ask at, so nothing was decided.",
                f"Run `plan-to-pr approve --yes --plan {report.id}`.",
            )
        elif not _ask_and_decide(session, opened):
            out.say("Nothing was decided.")
            return
    _say_decision(session)


def reject(session: Session, reason: str) -> None:
    with session.opened() as opened:
        approval.decide(opened, "rejected", accept_text(reason, "reason"))
    _say_decision(session)


def ticket(session: Session) -> None:
    with open_plan(session.project, session.folder, leased=True) as opened:
        ticketing.file_tickets(opened)
    views.show_progress(session.output, session.report())


def execute(
    session: Session,
    tickets: list[str] | None = None,
    jobs: int = executing.ExecuteOptions.jobs,
    dry_run: bool = False,
    hint: str | None = None,
    accept: str | None = None,
) -> None:
    options = executing.ExecuteOptions(tickets or (), jobs, hint, accept)
    with open_plan(session.project, session.folder, leased=not dry_run) as opened:
        if dry_run:
            _list_steps(session, executing.dry_run(opened, options))
            return
        try:
            executing.execute(opened, options)
        except PlanToPrError as error:
            if not isinstance(error, NotApproved | PlanRejected | UsageError):
                with suppress(PlanToPrError):
                    views.show_progress(session.output, session.report())
            raise
    views.show_progress(session.output, session.report())


def _list_steps(session: Session, steps: list[str]) -> None:
    session.report()
    session.output.add(steps=steps)
    session.output.say(
        ("A dry run: nothing is done." if steps else "Nothing is left to do.", "bold")
    )
    for number, step in enumerate(steps, start=1):
        session.output.say((f"{number:>3}. ", "dim"), step, hang=5)


def _ask_and_decide(session: Session, opened: OpenPlan) -> bool:
    out = session.output
    out.say()
    while True:
        answer = (out.ask("Approve, reject or not now? [a/r/N]") or "n").lower()
        if answer in ("a", "approve", "y", "yes"):
            approval.decide(opened, "approved")
            return True
        if answer in ("r", "reject"):
            reason = out.ask("Why?") or "no reason was given"
            approval.decide(opened, "rejected", accept_text(reason, "reason"))
            return True
        if answer in ("n", "no", "not now"):
            return False
        out.say("Type a to approve, r to reject, or n to decide later.")


def _say_decision(session: Session) -> None:
    report = session.report()
    session.output.say()
    session.output.say(f"Plan {report.id} is ", (report.approval.state, "bold"), ".")
