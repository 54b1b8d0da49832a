"""Any program as the model: the prompt on stdin, the reply on stdout."""

import os
import shutil
import tempfile
from pathlib import Path

from plan_to_pr.core.errors import TryLater, UsageError, WorkFailed
from plan_to_pr.core.limits import MAX_REPLY_BYTES, REPLY_TOO_LONG
from plan_to_pr.core.process import run_process
from plan_to_pr.core.providers import Billing, ModelReply, ModelRequest, ModelSetup
from plan_to_pr.core.secrets import redact

_TRY_LATER_STATUS = 75


class CommandModel:
    enforces_schema = False
    billing: Billing | None = None

    def __init__(self, setup: ModelSetup) -> None:
        if not setup.config.command:
            raise UsageError(
                "model.provider is command, but model.command is not set.",
                'Set it in your user config, as in command = ["program", "argument"].',
            )
        program, *arguments = setup.config.command
        # It runs in an empty folder, so a relative path is taken from the repository's root.
        named = str(setup.root / Path(program).expanduser()) if "/" in program else program
        found = shutil.which(named)
        if not found:
            raise UsageError(
                f"model.command starts with {program}, which is not an executable program.",
                "Install it, or give its full path.",
            )
        self._argv = [str(Path(found).absolute()), *arguments]
        self._timeout = setup.config.timeout_seconds
        self.name = setup.config.name or f"command ({Path(program).name})"
        self.context_tokens = setup.config.context_tokens or 128_000

    def complete(self, request: ModelRequest) -> ModelReply:
        key = request.key
        about = {"STAGE": key.stage, "TICKET": key.ticket, "TASK": key.task}
        environment = {**os.environ, **{f"PLAN_TO_PR_{name}": v for name, v in about.items()}}
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            # Some programs believe these sooner than their real folder.
            environment |= {"PWD": empty, "OLDPWD": None}
            try:
                finished = run_process(
                    self._argv,
                    folder=Path(empty),
                    environment={n: v for n, v in environment.items() if v is not None},
                    timeout=self._timeout,
                    max_output=MAX_REPLY_BYTES + 1,
                    stdin=request.prompt.encode(),
                )
            except OSError as error:
                raise UsageError(
                    f"{self._argv[0]} could not be started: {error.strerror}.",
                    "Check model.command; a script needs a #! line.",
                ) from None
        text = finished.stdout.decode(errors="replace")
        if finished.ended_for == "output":
            return ModelReply(text, self.name, incomplete=REPLY_TOO_LONG)
        if finished.ended_for == "time":
            raise TryLater(
                f"model.command did not answer in {self._timeout:g} s.",
                "Run the same command again, or raise model.timeout_seconds.",
            )
        if finished.code:
            said = redact(finished.stderr.decode(errors="replace")).strip()[-1500:]
            kind = TryLater if finished.code == _TRY_LATER_STATUS else WorkFailed
            raise kind(
                f"model.command exited with {finished.code}: {said or 'it printed no error'}",
                "See to what it reports, then run the same command again. It runs in an empty "
                "folder, so files among its arguments need full paths.",
            )
        return ModelReply(text, self.name)

    def check(self) -> str:
        return f"{self._argv[0]} is executable (it was not run)"
