"""`gates list` and `gates run`."""

import select
import sys
from pathlib import Path
from typing import Any

from plan_to_pr.cli.session import Session
from plan_to_pr.core.limits import MAX_DATA_BYTES
from plan_to_pr.core.text import count
from plan_to_pr.pipeline.tools import gating

_STYLES = {"pass": "green", "fail": "red", "broken": "red", "uncertain": "yellow"}
_WAIT_FOR_INPUT_SECONDS = 1


def list_gates(session: Session) -> None:
    out = session.output
    rows: list[dict[str, Any]] = gating.list_gates(out.repo or Path(), out.progress)
    out.add(gates=rows)
    width = max(len(row["name"]) for row in rows)
    reach = max(len(row["source"]) for row in rows)
    out.say((f"{'Gate':{width}}  {'Posture':10}  {'Source':{reach}}  Trigger", "bold"), hang=None)
    for row in rows:
        posture = "inviolable" if row["inviolable"] else row["posture"]
        kind, where = row["trigger"]["kind"], ", ".join(row["trigger"]["where"])
        trigger = where if kind == "exec" else f"{kind} {where}"
        out.say(
            f"{row['name']:{width}}  {posture:10}  {row['source']:{reach}}  {trigger}", hang=None
        )
        if row["debt"]:
            out.say(f"a failure is reported as {row['debt']}", indent=2)
        for entry in row["exemptions"]:
            valid = f"until {entry['expires']} ({entry['owner']}: {entry['cause']})"
            state = f"does not apply: it {entry['flaw']}" if entry["flaw"] else valid
            out.say(f"exemption for {', '.join(entry['paths']) or 'all files'} {state}", indent=2)
    out.next_step = "Run `plan-to-pr gates run` to check your own diff."


def run(
    session: Session,
    names: list[str] | None,
    staged: bool,
    base: str | None,
    intent: str,
    hook: bool,
) -> None:
    out = session.output
    event = _hook_input(hook) if hook or not (staged or base) else None
    request = gating.Request(names or (), staged, base, intent, event)
    judged = gating.run_gates(out.repo or Path(), out.progress, request)
    verdicts = [{**r.verdict.model_dump(), "blocks": r.blocks} for r in judged.rulings]
    out.add(files=judged.files, verdicts=verdicts)
    if event is None:
        out.say(f"{count(len(judged.files), 'file')} changed.")
    for ruling in judged.rulings:
        verdict = ruling.verdict
        only_warns = verdict.result in ("fail", "broken") and not ruling.blocks
        label = f"{verdict.label():10}", _STYLES[verdict.result]
        out.say(label, verdict.gate, " (only a warning)" if only_warns else "")
        if verdict.detail and not ruling.blocks:
            out.say(ruling.reason or verdict.detail, indent=12)
    out.next_step = "Go on: no gate blocks this."
    if event is None and not names:
        out.next_step += " lint and test run only when named: `plan-to-pr gates run lint test`."
    gating.refuse_if_blocked(judged, request)


def _hook_input(expected: bool) -> bytes | None:
    """CI can leave stdin open and silent, so only --hook waits for good."""
    if expected:
        return sys.stdin.buffer.read(MAX_DATA_BYTES + 1)
    if sys.stdin is None or sys.stdin.isatty():
        return None
    ready = select.select([sys.stdin], [], [], _WAIT_FOR_INPUT_SECONDS)[0]
    raw = sys.stdin.buffer.read(MAX_DATA_BYTES + 1) if ready else b""
    return raw if raw.strip() else None
