"""The commands that set a repository up and keep it tidy."""

from plan_to_pr.cli import views
from plan_to_pr.cli.output import Output
from plan_to_pr.cli.session import Session
from plan_to_pr.core.errors import TryLater, UsageError
from plan_to_pr.core.text import count
from plan_to_pr.pipeline import upkeep
from plan_to_pr.pipeline.batch.schedule import Scheduled, require_scheduler, write_schedule
from plan_to_pr.pipeline.board_address import board_settings
from plan_to_pr.pipeline.doctor import examine
from plan_to_pr.pipeline.init import add_board, write_config

_COLOURS = {"ok": "green", "problem": "red", "outage": "red", "unchecked": "yellow"}
_PLAN = 'Run `plan-to-pr plan "REQUEST"`.'


def init(session: Session, board: str | None = None, schedule: str | None = None) -> None:
    scheduler = None if schedule is None else require_scheduler(schedule)
    settings = board_settings(session.project, board) if board is not None else []
    out, result = session.output, write_config(session.project)
    out.add(config=result.path, written=result.written, detected=result.commands.listed())
    path = out.near(result.path)
    added = bool(settings) and add_board(session.project, settings)
    left = not result.written and not added
    out.say(f"{path} exists, and is left as it is." if left else f"Wrote {path}.")
    if settings:
        out.add(board=settings, written=not left)
        out.say("Under [board], it now has:" if added else "For that board, put under [board]:")
        out.say("\n".join(settings), indent=2, hang=None)
    for name, command in result.commands.listed().items():
        views.fact(out, f"Found {name}", command)
    if result.written and not result.commands.test:
        out.say("No test command was found. Set checks.test there, or the code goes untested.")
    if scheduler:
        _show_schedule(session.output, write_schedule(session.project, scheduler))
    out.next_step = "Run `plan-to-pr doctor`."


def _show_schedule(out: Output, job: Scheduled) -> None:
    out.add(schedule=job)
    path = out.near(job.path)
    out.say(f"Wrote {path}." if job.written else f"{path} exists, and is left as it is.")
    for number, step in enumerate(job.to_do, start=1):
        out.say((f"{number:>3}. ", "dim"), step, hang=5)


def doctor(session: Session, run_checks: bool) -> None:
    out, findings = session.output, list(examine(session.project, run_checks))
    out.add(checks=findings)
    for finding in findings:
        first, _, rest = finding.detail.partition("\n")
        result = (f"{finding.result:<10}", _COLOURS[finding.result])
        out.say(result, (f"{finding.name:<9} ", "bold"), first, hang=20)
        if rest:
            out.say((rest, "dim"), indent=20, hang=None)
        if finding.next_step:
            out.say((finding.next_step, "dim"), indent=20)
    out.next_step = _PLAN
    if bad := [finding for finding in findings if finding.result in ("problem", "outage")]:
        kind = UsageError if any(finding.result == "problem" for finding in bad) else TryLater
        names = ", ".join(dict.fromkeys(finding.name for finding in bad))
        raise kind(f"{count(len(bad), 'check')} failed: {names}.", bad[0].next_step)


def restore(session: Session, file: str | None, everything: bool) -> None:
    out, restored = (
        session.output,
        upkeep.restore(session.project, session.folder, file, everything),
    )
    out.add(restored=restored)
    for name in restored:
        replaced = session.folder.path / f"{name}.replaced"
        kept = f" What was there is kept as {replaced.name}." if replaced.exists() else ""
        out.say(f"Restored {name}.{kept}")
    if not restored:
        out.say("There is nothing to restore.")
    out.next_step = f"Run `plan-to-pr status --plan {session.folder.id}`."


def clean(session: Session, everything: bool) -> None:
    only = session.folder.id if session.plan_id else None
    out, cleaned = session.output, upkeep.clean(session.project, everything, only)
    out.add(removed=cleaned.removed, kept=cleaned.kept)
    for path in cleaned.removed:
        out.say(f"Removed {out.near(path)}")
    for plan_id in cleaned.kept:
        out.say(f"Kept the worktrees of {plan_id}: it is unfinished or running.")
    if not cleaned.removed:
        out.say("Nothing was removed.")
    out.next_step = "Run `plan-to-pr status`." if cleaned.kept else _PLAN
