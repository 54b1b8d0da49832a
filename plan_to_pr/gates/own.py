"""Run one of the repository's own gates: any executable, with JSON on stdin."""

import json
import os
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from plan_to_pr.core.process import Finished, run_process
from plan_to_pr.core.secrets import is_secret_name
from plan_to_pr.core.text import decode_saved
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.findings import Finding, result_of
from plan_to_pr.gates.registry import Gate

# Runs a command line with this stdin and timeout, in the folder that holds the change.
Launcher = Callable[[Sequence[str], bytes, float], Finished]

_MOST_OUTPUT = 1_000_000


def launcher_in(folder: Path) -> Launcher:
    """With no keys, and no sandbox."""

    def launch(argv: Sequence[str], stdin: bytes, timeout: float) -> Finished:
        environment = {
            name: value for name, value in os.environ.items() if not is_secret_name(name)
        }
        return run_process(
            argv,
            folder=folder,
            environment=environment,
            timeout=timeout,
            max_output=_MOST_OUTPUT,
            stdin=stdin,
        )

    return launch


def describe(name: str, stage: str, change: Change) -> bytes:
    intent = change.intent
    about = {"gate": name, "event": stage, "base": change.base, "head": change.head}
    asked = {key: getattr(intent, key) for key in ("ticket", "task", "title", "description")}
    planned = None if intent.planned is None else sorted(intent.planned)
    return json.dumps({**about, "files": list(change.paths), **asked, "planned": planned}).encode()


def interpreter_of(gate: Gate) -> list[str]:
    return [word for words in gate.interpreter for word in shlex.split(words)]


def run_own(gate: Gate, root: Path, stdin: bytes, launch: Launcher) -> list[Finding]:
    """`root` is the user's checkout: a generated branch never supplies its own judge."""
    runner = root / gate.runner
    if not runner.is_file():
        return [Finding(f"its runner {gate.runner} is missing", result="broken")]
    try:
        ended = launch(
            [*interpreter_of(gate), str(runner), *gate.args], stdin, gate.timeout_seconds
        )
    except (OSError, ValueError) as error:
        return [Finding(f"{gate.runner} could not start: {error}", result="broken")]
    said = decode_saved(ended.stderr).strip() or decode_saved(ended.stdout).strip()
    if ended.ended_for:
        why = f"ran over {gate.timeout_seconds:g} s" if ended.ended_for == "time" else ""
        return [Finding(f"{gate.runner} {why or 'printed over the output limit'}", result="broken")]
    result = result_of(ended.code)
    # A shell also exits 2 on a script that it cannot parse.
    if result == "broken" or (f"{runner}: " in said and "yntax error" in said):
        return [Finding(f"{gate.runner} exited {ended.code}: {said}", result="broken")]
    return [] if result == "pass" else [Finding(said or "it gave no reason", result=result)]
