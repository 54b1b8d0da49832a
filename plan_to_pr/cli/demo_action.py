"""`demo`: the real commands, one after another, on the sample project."""

import shlex
from pathlib import Path

from plan_to_pr.cli import plan_actions
from plan_to_pr.cli.session import Session
from plan_to_pr.core.config_reader import Settings, read_settings
from plan_to_pr.core.errors import UsageError
from plan_to_pr.pipeline import approval, upkeep
from plan_to_pr.pipeline.demo import REQUEST, demo_project
from plan_to_pr.workspace.repository import Repository


def demo(session: Session, folder: str | None, live: bool) -> None:
    out = session.output
    settings = _users_settings(session) if live else None
    session.project = demo_project(Path(folder) if folder else None, out.progress, settings)
    out.repo = out.anchor = session.project.repo.root
    out.add(dir=out.repo, replayed=not live)
    out.say(f"The sample project, a small task API, is in {out.repo}")
    out.say("The paths below are inside it.")
    if not live:
        out.progress.note(
            "This replays recorded, model-written replies, so it needs no key and calls no model. "
            "Git, parsing and the sample's tests are real."
        )

    def phase(number: int, command: str) -> None:
        out.say()
        out.say((f"Phase {number} of 4", "bold magenta"), (f"  plan-to-pr {command}", "cyan"))

    phase(1, f'plan "{REQUEST}"')
    plan_actions.plan(session, REQUEST, None, None)
    phase(2, "approve --yes")
    with session.opened() as opened:
        approval.review(opened)
        approval.decide(opened, "approved")
    out.say("The demo approves its own plan. In your repository, nothing runs until you do.")
    phase(3, "ticket")
    plan_actions.ticket(session)
    phase(4, "execute")
    plan_actions.execute(session)
    # The scratch folder can then be deleted without leaving anything in the cache.
    upkeep.clean(session.project, everything=True)
    first = session.report().tickets[0]
    page = f"a PR description with `cat {shlex.quote(first.pr_url)}` and " if first.pr_url else ""
    where = shlex.quote(str(out.repo))
    out.repo = None
    out.next_step = (
        f"Read {page}the code with `git -C {where} log -p main..{first.branch}`. "
        "Then run `plan-to-pr doctor` in your own repository."
    )


def _users_settings(session: Session) -> Settings:
    """Those of the repository that the user is in, if any."""
    try:
        Repository.containing(session.output.repo or Path())
    except UsageError:
        return read_settings(Path.cwd())
    return session.project.settings
