"""`demo`: the real commands, one after another, on the sample project."""

import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from plan_to_pr.cli import executing_actions, planning_actions
from plan_to_pr.cli.session import Session
from plan_to_pr.core.oversight import NoOversight
from plan_to_pr.pipeline import approval
from plan_to_pr.pipeline.tools import upkeep
from plan_to_pr.pipeline.tools.demo import REQUEST, demo_project, users_settings


def demo(session: Session, folder: str | None, live: bool) -> None:
    out = session.output
    settings = users_settings(out.repo or Path(), out.progress) if live else None
    oversight = session.ask_to_start(settings) if settings else NoOversight()
    project = demo_project(Path(folder) if folder else None, out.progress, settings)
    session.project = replace(project, oversight=oversight)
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
    planning_actions.plan(session, REQUEST, None, None)
    phase(2, "approve --yes")
    with session.opened() as opened:
        approval.review(opened)
        approval.decide(opened, "approved")
    out.say("The demo approves its own plan. In your repository, nothing runs until you do.")
    phase(3, "ticket")
    executing_actions.ticket(session)
    phase(4, "execute")
    executing_actions.execute(session)
    # The scratch folder can then be deleted without leaving anything in the cache.
    upkeep.clean(session.project, everything=True)
    _invite_a_look(session)


def _invite_a_look(session: Session) -> None:
    out, first = session.output, session.report().tickets[0]
    commands = [["cd", str(out.repo)]]
    if first.pr_url:
        commands += [["cat", out.near(first.pr_url)], ["git", "log", "-p", f"main..{first.branch}"]]
    out.say()
    out.say(("To look at the result", "bold"))
    for command in commands:
        out.say((shlex.join(command), "cyan"), indent=2, hang=None)
    out.say(("To remove it", "bold"))
    out.say((shlex.join(["rm", "-rf", str(out.repo)]), "cyan"), indent=2, hang=None)
    # The next step is for the user's repository, not for the sample.
    out.repo = None
    run = "Run" if shutil.which("plan-to-pr") else "Install it with `pipx install .`, then run"
    out.next_step = f"{run} `plan-to-pr doctor` in your own repository."
