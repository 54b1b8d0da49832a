"""A command's result: text for people, or one JSON document for scripts."""

import io
import json
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from plan_to_pr.cli.live import TerminalProgress
from plan_to_pr.cli.terminal import Part, new_console, styled, write
from plan_to_pr.core.errors import ExitCode, PlanToPrError
from plan_to_pr.core.secrets import redact, redact_credentials


class Output:
    def __init__(self, as_json: bool, repo: Path | None = None) -> None:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        self.repo = repo
        self.next_step = ""
        # What the paths in the text are relative to; by default the current folder.
        self.anchor: Path | None = None
        self._as_json = as_json
        self._document: dict[str, Any] = {}
        self._errors = new_console(stderr=True)
        self._console = None if as_json else new_console(stderr=False)
        self.progress = TerminalProgress(self._errors)

    def say(self, *parts: Part, indent: int = 0, hang: int | None = 0) -> None:
        if self._console:
            self.progress.settle()
            write(self._console, styled(*parts), indent, hang)

    def near(self, path: Path | str) -> str:
        return str(path).removeprefix(f"{self.anchor or Path.cwd()}{os.sep}")

    def add(self, **fields: Any) -> None:
        self._document |= fields

    def talk_on_stderr(self) -> None:
        """For a question: the person must see what it is about, whatever stdout is."""
        if not (self._console and self._console.is_terminal):
            self._console = self._errors

    def ask(self, question: str) -> str | None:
        """None at the end of input."""
        self._errors.print(styled((question, "bold")), end=" ")
        return line.strip() if (line := sys.stdin.readline()) else None

    def close(self, error: PlanToPrError | None = None) -> int:
        code = error.exit_code if error else ExitCode.DONE
        next_step = (error.next_step if error else "") or self.next_step
        next_step = self._with_repo(redact(next_step or "Run `plan-to-pr doctor`."))
        message = redact(error.message) if error else None
        if message:
            write(self._errors, styled(("Error: ", "bold red"), message), hang=7)
        console = self._errors if error else self._console
        if console:
            line = styled(("Next: ", "bold"), next_step)
            line.highlight_regex("`[^`]+`", "cyan")
            if not error:
                console.print()
            write(console, line, hang=6)
        if self._as_json:
            head = {"ok": not error, "exit_code": code, "error": message, "next": next_step}
            document = to_jsonable_python({**head, **self._document})
            print(redact_credentials(json.dumps(document, indent=2)), flush=True)
        return int(code)

    def _with_repo(self, text: str) -> str:
        """So that a suggested command works from where the user is."""
        if self.repo is None:
            return text
        where = shlex.quote(str(self.repo))
        text = re.sub(
            r"`plan-to-pr (?!demo|--help)[^`]*(?=`)", lambda m: f"{m[0]} --repo {where}", text
        )
        return re.sub(r"`git (?!config --global)", lambda _: f"`git -C {where} ", text)
