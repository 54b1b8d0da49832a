"""One run of one command. Errors become exit codes here, and nowhere else."""

import os
import platform
import signal
import tempfile
import traceback
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from plan_to_pr.cli.output import Output
from plan_to_pr.cli.session import Session
from plan_to_pr.core.errors import ExitCode, Interrupted, PlanToPrError, UsageError
from plan_to_pr.core.process import interrupt_everything
from plan_to_pr.core.secrets import redact, remember_secrets


class _Bug(PlanToPrError):
    exit_code = ExitCode.BUG


def invoke(
    action: str, flags: dict[str, Any], repo: Path | None, plan_id: str | None, as_json: bool
) -> int:
    for stop in (signal.SIGTERM, signal.SIGHUP):
        # One that is ignored, as under nohup, stays ignored.
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    remember_secrets(os.environ)
    output = Output(as_json, Path(repo) if repo else None)
    session = Session(output, plan_id, action.partition(":")[2].replace("_", "-"))
    try:
        with session.ending, output.progress:
            resolve_name(f"plan_to_pr.cli.{action}")(session, **flags)
    except (Exception, KeyboardInterrupt) as error:
        return output.close(_expected(error))
    return output.close()


def fail(error: BaseException, as_json: bool) -> int:
    """For `serve`, which has no repository and no result to print."""
    remember_secrets(os.environ)
    return Output(as_json).close(_expected(error))


def refuse_flags(message: str) -> int:
    return Output(as_json=True).close(UsageError(message, "Run `plan-to-pr --help`."))


def _expected(error: BaseException) -> PlanToPrError:
    if isinstance(error, PlanToPrError):
        return error
    if isinstance(error, KeyboardInterrupt):
        interrupt_everything()
        return Interrupted()
    if isinstance(error, OSError) and error.strerror:
        return UsageError(
            f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}.",
            "See to the path, its permissions or the disk space, then run the same command again.",
        )
    about = f"plan-to-pr {version('plan-to-pr')}, Python {platform.python_version()}\n"
    with tempfile.NamedTemporaryFile(prefix="plan-to-pr-", suffix=".log", delete=False) as log:
        text = redact(about + "".join(traceback.format_exception(error)))
        log.write(text.encode(errors="replace"))
    return _Bug(
        f"This is a bug in plan-to-pr ({type(error).__name__}). The traceback is in {log.name}.",
        "Please report it with that file. Finished work is saved, so the command can be run again.",
    )
