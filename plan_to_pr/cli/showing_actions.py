"""`show` and `status`."""

from plan_to_pr.cli import views
from plan_to_pr.cli.next_step import next_step_for
from plan_to_pr.cli.session import Session
from plan_to_pr.pipeline.report import DamagedPlan, report_all


def show(session: Session, fetch: bool = False) -> None:
    if fetch or session.project.plans.is_only_on_origin(session.folder):
        with session.opened():
            pass
    views.show_plan(session.output, session.report())


def status(session: Session) -> None:
    out = session.output
    reports = [session.report()] if session.plan_id else report_all(session.project)
    out.add(plans=reports)
    if not reports:
        said, out.next_step = session.project.plans.why_none()
        out.say(said)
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
