"""The commands that set a repository up and keep it tidy."""

from pathlib import Path

from plan_to_pr.cli import views
from plan_to_pr.cli.output import Output
from plan_to_pr.cli.session import Session
from plan_to_pr.pipeline.batch.schedule import Scheduled
from plan_to_pr.pipeline.tools import upkeep
from plan_to_pr.pipeline.tools.doctor import examine, require_health
from plan_to_pr.pipeline.tools.init import initialise

_COLOURS = {"ok": "green", "problem": "red", "outage": "red", "unchecked": "yellow"}
_PLAN = 'Run `plan-to-pr plan "REQUEST"`.'


def init(session: Session, board: str | None = None, schedule: str | None = None) -> None:
    out, result = session.output, initialise(session.project, board, schedule)
    changed = result.written or result.board_added
    out.add(config=result.path, written=changed, detected=result.commands.listed())
    _say_if_written(out, result.path, changed)
    if result.board:
        out.add(board=result.board)
        added = result.board_added
        out.say("Under [board], it now has:" if added else "For that board, put under [board]:")
        out.say("\n".join(result.board), indent=2, hang=None)
    for name, command in result.commands.listed().items():
        views.fact(out, f"Found {name}", command)
    if result.written and not result.commands.test:
        out.say("No test command was found. Set checks.test there, or the code goes untested.")
    if result.schedule:
        _show_schedule(out, result.schedule)
    out.next_step = "Run `plan-to-pr doctor`."


def _say_if_written(out: Output, path: Path, written: bool) -> None:
    name = out.near(path)
    out.say(f"Wrote {name}." if written else f"{name} exists, and is left as it is.")


def _show_schedule(out: Output, job: Scheduled) -> None:
    out.add(schedule=job)
    _say_if_written(out, job.path, job.written)
    for number, step in enumerate(job.to_do, start=1):
        out.say((f"{number:>3}. ", "dim"), step, hang=5)


def doctor(session: Session, run_checks: bool) -> None:
    out, findings = session.output, list(examine(session.project, run_checks))
    out.add(checks=findings)
    for finding in findings:
        first, _, rest = finding.detail.partition("\n")
        failed = finding.result == "problem"
        result = (f"{finding.result:<10}", _COLOURS[finding.result])
        out.say(result, (f"{finding.name:<9} ", "bold"), first, hang=20)
        if rest:
            out.say((_abridged(rest) if failed else rest, "dim"), indent=20, hang=None)
        if finding.next_step:
            out.say((finding.next_step, "dim"), indent=20)
    out.next_step = _PLAN
    require_health(findings)


def _abridged(log: str, head: int = 12, tail: int = 6) -> str:
    """A long log would push the other findings off the screen."""
    lines = log.split("\n")
    if len(lines) > head + 1 + tail:
        lines[head:-tail] = ["[... `plan-to-pr doctor --json` has more]"]
    return "\n".join(lines)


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
