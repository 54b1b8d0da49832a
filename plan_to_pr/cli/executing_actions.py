"""`ticket` and `execute`."""

from contextlib import suppress

from plan_to_pr.cli import views
from plan_to_pr.cli.session import Session
from plan_to_pr.core.errors import NotApproved, PlanRejected, PlanToPrError, UsageError
from plan_to_pr.pipeline import executing, ticketing
from plan_to_pr.pipeline.open_plan import open_plan
from plan_to_pr.pipeline.work.dry_run import planned_steps
from plan_to_pr.pipeline.work.selection import ExecuteOptions


def ticket(session: Session) -> None:
    with open_plan(session.project, session.folder, leased=True) as opened:
        ticketing.file_tickets(opened)
    views.show_progress(session.output, session.report())


def execute(
    session: Session,
    tickets: list[str] | None = None,
    jobs: int = ExecuteOptions.jobs,
    dry_run: bool = False,
    hint: str | None = None,
    accept: str | None = None,
) -> None:
    options = ExecuteOptions(tickets or (), jobs, hint, accept)
    with open_plan(session.project, session.folder, leased=not dry_run) as opened:
        if dry_run:
            _list_steps(session, planned_steps(opened, options))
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
