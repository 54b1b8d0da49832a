"""`plan` and `revise`."""

from functools import partial
from pathlib import Path

from plan_to_pr.cli import views
from plan_to_pr.cli.session import Session
from plan_to_pr.core.errors import UsageError
from plan_to_pr.pipeline import planning
from plan_to_pr.pipeline.open_plan import open_plan
from plan_to_pr.pipeline.plans.plan_changes import changes_between
from plan_to_pr.pipeline.publish.destination import request_from_ticket
from plan_to_pr.pipeline.user_text import read_request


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
    session.last_step = partial(planning.conclude, session.folder)
    views.show_plan(session.output, session.report())


def revise(session: Session, feedback: str) -> None:
    with open_plan(session.project, session.folder, leased=True) as opened:
        before = opened.plan.approved_fields()
        planning.revise_plan(opened, feedback)
        session.last_step = partial(planning.conclude, session.folder)
        changes = changes_between(before, opened.plan.approved_fields())
    views.show_plan(session.output, session.report())
    views.show_changes(session.output, "Changed by this revision", changes or ["nothing"])
    session.output.add(changes=changes)
