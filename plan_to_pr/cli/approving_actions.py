"""`approve` and `reject`."""

import sys

from plan_to_pr.cli import views
from plan_to_pr.cli.output import Output
from plan_to_pr.cli.session import Session
from plan_to_pr.core.errors import UsageError
from plan_to_pr.pipeline import approval
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.plans.forecast import Forecast, forecast_for
from plan_to_pr.pipeline.user_text import accept_text


def approve(session: Session, yes: bool) -> None:
    out = session.output
    with session.opened() as opened:
        review = approval.review(opened)
        interactive = not yes and sys.stdin.isatty()
        if interactive:
            out.talk_on_stderr()
        report = session.report().model_copy(update={"destination": opened.plan.destination})
        views.show_plan(out, report)
        _show_review(out, review, forecast_for(report, session.project.config.budget))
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


def _show_review(out: Output, review: approval.Review, forecast: Forecast) -> None:
    for label, text in review.checks:
        views.fact(out, label, text)
    views.fact(out, "Expected", forecast.text)
    since = "the last decision" if review.standing.approval else "it was first written"
    views.show_changes(out, f"Changed since {since}", review.changes)
    for warning in (*review.warnings, *forecast.warnings):
        out.progress.warn(warning)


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
