"""A command's result: text for people, or one JSON document for scripts."""

import json
import os
import re
import shlex
import sys
from itertools import cycle
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from plan_to_pr.cli.progress import TerminalProgress
from plan_to_pr.cli.terminal import Part, Screen
from plan_to_pr.core.errors import ExitCode, PlanToPrError
from plan_to_pr.core.secrets import redact, redact_credentials


class Output:
    def __init__(self, as_json: bool, repo: Path | None = None) -> None:
        self.repo = repo
        self.next_step = ""
        # What the paths in the text are relative to; by default the current folder.
        self.anchor: Path | None = None
        self._as_json = as_json
        self._document: dict[str, Any] = {}
        self._stdout, self._errors = Screen(sys.stdout), Screen(sys.stderr)
        self._screen = None if as_json else self._stdout
        self.progress = TerminalProgress(self._errors)

    def say(self, *parts: Part, indent: int = 0, hang: int | None = 0) -> None:
        if self._screen:
            self.progress.settle()
            self._screen.write(*parts, indent=indent, hang=hang)

    def near(self, path: Path | str) -> str:
        return str(path).removeprefix(f"{self.anchor or Path.cwd()}{os.sep}")

    def add(self, **fields: Any) -> None:
        self._document |= fields

    def talk_on_stderr(self) -> None:
        """For a question: the person must see what it is about, whatever stdout is."""
        if not (self._screen and self._screen.console):
            self._screen = self._errors

    def ask(self, question: str) -> str | None:
        """None at the end of input."""
        self._errors.prompt(question)
        line = ""
        try:
            line = sys.stdin.readline()
        finally:
            # Ctrl-C and Ctrl-D leave the cursor on the question's line.
            if not line.endswith("\n"):
                self._errors.write()
        return line.strip() if line else None

    def close(self, error: PlanToPrError | None = None) -> int:
        code = error.exit_code if error else ExitCode.DONE
        next_step = (error.next_step if error else "") or self.next_step
        next_step = self._with_repo(redact(next_step or "Run `plan-to-pr doctor`."))
        message = redact(error.message) if error else None
        if message:
            self._errors.write(("Error: ", "bold red"), message, hang=7)
        if screen := self._errors if error else self._screen:
            if not error:
                screen.write()
            pieces = re.split("(`[^`]+`)", next_step)
            screen.write(("Next: ", "bold"), *zip(pieces, cycle(("", "cyan"))), hang=6)
        if self._as_json:
            head = {"ok": not error, "exit_code": code, "error": message, "next": next_step}
            document = to_jsonable_python({**head, **self._document})
            self._stdout.write_plain(redact_credentials(json.dumps(document, indent=2)) + "\n")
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
