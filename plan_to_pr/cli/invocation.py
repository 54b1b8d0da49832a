"""One run of one command. Errors become exit codes here, and nowhere else."""

import os
import platform
import signal
import sys
import tempfile
import traceback
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from plan_to_pr.cli.output import Output
from plan_to_pr.cli.session import Session
from plan_to_pr.cli.streams import guard
from plan_to_pr.core.disk import DiskTrouble
from plan_to_pr.core.errors import ExitCode, Interrupted, PlanToPrError, UsageError
from plan_to_pr.core.process import interrupt_everything
from plan_to_pr.core.secrets import redact, remember_secrets


class _Bug(PlanToPrError):
    exit_code = ExitCode.BUG


def invoke(
    action: str, flags: dict[str, Any], repo: Path | None, plan_id: str | None, as_json: bool
) -> int:
    _hear_signals()
    remember_secrets(os.environ)
    stdout, _ = guard("stdout"), guard("stderr")
    output = Output(as_json, Path(repo) if repo else None)
    session = Session(output, plan_id, action.partition(":")[2].replace("_", "-"))
    try:
        with session.ending, output.progress:
            resolve_name(f"plan_to_pr.cli.{action}")(session, **flags)
        if session.last_step:
            session.last_step()
    except (Exception, KeyboardInterrupt) as error:
        return output.close(_expected(error))
    code, lost = output.close(), stdout and stdout.error
    # `show | head` has had all that it wanted.
    if lost and (session.changes_things or not isinstance(lost, BrokenPipeError)):
        return output.close(_unprinted(lost))
    return code


def fail(error: BaseException, as_json: bool) -> int:
    """For `serve`, which has no repository and no result to print."""
    remember_secrets(os.environ)
    guard("stdout")
    guard("stderr")
    return Output(as_json).close(_expected(error))


def _hear_signals() -> None:
    for stop in (signal.SIGTERM, signal.SIGHUP):
        # One that is ignored, as under nohup, stays ignored.
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)

    def unraisable(report: "sys.UnraisableHookArgs") -> None:
        """Python drops an interrupt that arrives while an object is being finalised."""
        if report.exc_type is KeyboardInterrupt:
            interrupt_everything()
        else:
            sys.__unraisablehook__(report)

    sys.unraisablehook = unraisable


def _unprinted(error: OSError) -> PlanToPrError:
    return UsageError(
        f"The command has finished, but its output could not be written: {error.strerror}.",
        "Run `plan-to-pr status` to see where things stand.",
    )


def _expected(error: BaseException) -> PlanToPrError:
    if isinstance(error, PlanToPrError):
        return error
    if isinstance(error, KeyboardInterrupt):
        interrupt_everything()
        return Interrupted()
    if isinstance(error, OSError) and error.strerror:
        return DiskTrouble(error)
    return _Bug(
        f"This is a bug in plan-to-pr ({type(error).__name__}). {_save_traceback(error)}",
        "Please report it with that file. Finished work is saved, so the command can be run again.",
    )


def _save_traceback(error: BaseException) -> str:
    about = f"plan-to-pr {version('plan-to-pr')}, Python {platform.python_version()}\n"
    text = redact(about + "".join(traceback.format_exception(error)))
    try:
        with tempfile.NamedTemporaryFile(prefix="plan-to-pr-", suffix=".log", delete=False) as log:
            log.write(text.encode(errors="replace"))
    except OSError as refusal:
        return f"Its traceback could not be saved: {refusal.strerror}."
    return f"The traceback is in {log.name}."
