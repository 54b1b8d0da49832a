"""Drive the installed command line as a user would, and read what it kept."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluation.catalog import Request
from evaluation.judging import search_path
from evaluation.preparing import NotRun
from plan_to_pr.core.spend import CallRecord
from plan_to_pr.state.journal import Journal
from plan_to_pr.workspace.repository import Repository

# Failed work, a spent budget and a bug of ours. Any other code says nothing about the request.
_OUR_FAILURES = (1, 6, 70)
# A progress line, less the time and cost that end it.
_RETRY = re.compile(r"(?m)^(\[\S+\] asking again: .*) \(")


class GaveUp(Exception):
    """The product stopped short of its pull requests."""


@dataclass(frozen=True)
class Product:
    request: Request
    repo: Repository
    logs: Path

    def deliver(self) -> list[str]:
        """The tickets' branches, once each has its PR. It goes on from wherever it was stopped."""
        first = ("show",) if self._kept("plan.json") else ("plan", self.request.text)
        plan = self._command(*first)["plan"]
        if plan["state"] == "awaiting approval":
            self._command("approve", "--yes")
        # Another `execute` would give a failed task a second attempt.
        if not _failed(plan):
            plan = self._command("execute")["plan"]
        if without := [ticket["id"] for ticket in plan["tickets"] if not ticket["pr_url"]]:
            raise GaveUp(f"No PR for {', '.join(without)}.")
        return [ticket["branch"] for ticket in plan["tickets"]]

    def tickets(self) -> int:
        return sum(
            len(json.loads(path.read_bytes())["tickets"]) for path in self._kept("plan.json")
        )

    def calls(self) -> list[CallRecord]:
        return [record for path in self._kept("calls.jsonl") for record in Journal(path).records]

    def retries(self) -> int:
        """A resumed run meets its stored refusals again, so each counts as often as in one run."""
        refusals: Counter[str] = Counter()
        for log in self.logs.glob("[0-9]*.log"):
            refusals |= Counter(_RETRY.findall(log.read_text("utf-8")))
        return refusals.total()

    def _kept(self, name: str) -> list[Path]:
        return list(self.repo.root.glob(f".plan-to-pr/plans/*/{name}"))

    def _command(self, *words: str) -> dict[str, Any]:
        self.logs.mkdir(parents=True, exist_ok=True)
        log = self.logs / f"{len(list(self.logs.glob('[0-9]*.log'))) + 1:02}-{words[0]}.log"
        with log.open("w") as progress:
            done = subprocess.run(
                [Path(sys.executable).with_name("plan-to-pr"), "--json", *words],
                cwd=self.repo.root,
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=progress,
            )
        try:
            answer: dict[str, Any] = json.loads(done.stdout)
        except ValueError:
            raise NotRun(f"`{words[0]}` ended with {done.returncode}; see {log}.") from None
        if not done.returncode:
            return answer
        reason = f"`{words[0]}` exited {done.returncode}: {answer['error']}"
        # With no reply at all, as from a model program that fails, nothing was tried.
        if done.returncode in _OUR_FAILURES and self.calls():
            raise GaveUp(reason)
        raise NotRun(reason)

    def _environment(self) -> dict[str, str]:
        """The user's model and budget, but never their board or forge."""
        settings = {
            "BASE": "main",
            "BOARD__PROVIDER": "local",
            "FORGE__PROVIDER": "local",
            "FORGE__PUSH": "false",
            "CHECKS__TEST": self.request.package.test,
            **dict.fromkeys(("CHECKS__SETUP", "CHECKS__LINT", "CHECKS__LOCK"), ""),
            "EVALUATION_REQUEST": self.request.id,
        }
        ours = {f"PLAN_TO_PR_{name}": value for name, value in settings.items()}
        return {**os.environ, **ours, "PATH": search_path(self.repo)}


def _failed(plan: dict[str, Any]) -> bool:
    return any(ticket["state"] == "failed" for ticket in plan["tickets"])
