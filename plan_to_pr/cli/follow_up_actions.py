"""Follow a plan's PRs, and say what was done."""

from plan_to_pr.cli import views
from plan_to_pr.cli.session import Session
from plan_to_pr.pipeline import follow_up as following
from plan_to_pr.pipeline.open_plan import open_plan


def follow_up(session: Session) -> None:
    out = session.output
    done: list[str] = []
    out.add(done=done)
    try:
        with open_plan(session.project, session.folder, leased=True) as opened:
            following.follow_up(opened, done.append)
    finally:
        for line in done:
            out.say(line, hang=4)
    if not done:
        out.say("Nothing needed doing.")
    out.say()
    views.show_progress(out, session.report())
