"""Write a commented config from what the repository shows."""

import json
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from plan_to_pr.core.checks_config import ChecksConfig
from plan_to_pr.core.config import BudgetConfig
from plan_to_pr.core.config_reader import REPO_CONFIG
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.pipeline.batch.schedule import Scheduled, require_scheduler, write_schedule
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.tools.board_address import board_settings
from plan_to_pr.workspace.detect import Commands, resolve_commands

_TEMPLATE = """\
# Settings for plan-to-pr, meant to be committed. Keys never go here: export GEMINI_API_KEY, or
# put it in an ignored .env.

# The branch to build on. Default: origin's default branch, else the current one.
# base = {base}

[model]
# provider = "gemini"  # gemini | openai | command | replay
# name = "..."         # default: the provider's own choice
# fallbacks = []       # models to try when a daily quota ends

[board]
# provider = "auto"    # auto | local | github | gitea | gitlab | azure | trello | clickup

[forge]
# provider = "auto"    # auto | local | github | gitea | gitlab | azure
# reviewers = []
# push = true          # with the local forge, also push the branches to origin

[checks]
# Shell commands, run in each ticket's worktree.
{checks}

[budget]
# For each plan.
# max_usd = {budget.max_usd}
# max_calls = {budget.max_calls}

[gates]
# A gate that arrives in a later version reports debt, and blocks only once you set its posture.
onboarded = "{version}"
# posture = {{ unused-export = "warn" }}  # off | warn | block; see `plan-to-pr gates list`
"""
_PURPOSES = {
    "setup": "installs what the tests need",
    "test": "must pass after each task",
    "lint": "must pass after each task",
    "lock": "updates the lock file when a manifest changes",
}


@dataclass(frozen=True)
class Initialised:
    path: Path
    written: bool
    commands: Commands
    # The lines for [board], and whether the file has taken them.
    board: Sequence[str] = ()
    board_added: bool = False
    schedule: Scheduled | None = None


def initialise(project: Project, board: str | None, schedule: str | None) -> Initialised:
    """A wrong address or scheduler is refused before anything is written."""
    scheduler = None if schedule is None else require_scheduler(schedule)
    lines = [] if board is None else board_settings(project, board)
    return replace(
        _write_config(project),
        board=lines,
        board_added=bool(lines) and _add_board(project, lines),
        schedule=write_schedule(project, scheduler) if scheduler else None,
    )


def _write_config(project: Project) -> Initialised:
    """An existing config is never replaced."""
    path, base, commands = project.repo.root / REPO_CONFIG, "main", Commands()
    with suppress(UsageError):
        base = project.base_branch()
        commands = resolve_commands(ChecksConfig(), project.repo, project.base_commit(base, False))
    if path.exists():
        return Initialised(path, False, commands)
    checks = [
        f"{'' if command else '# '}{name} = {_quoted(command or '...')}  # {_PURPOSES[name]}"
        for name, command in vars(commands).items()
    ]
    text = _TEMPLATE.format(
        base=_quoted(base),
        checks="\n".join(checks),
        budget=BudgetConfig(),
        version=version("plan-to-pr"),
    )
    write_atomically(path, text)
    path.chmod(0o644)
    return Initialised(path, True, commands)


def _add_board(project: Project, lines: list[str]) -> bool:
    """Into the config's [board] table, unless the file has board settings already."""
    path = project.repo.root / REPO_CONFIG
    raw = path.read_bytes()
    end = "\r\n" if b"\r\n" in raw else "\n"
    try:
        text = raw.decode()
        if tomllib.loads(text.removeprefix("\ufeff").lower()).get("board"):
            return False
    except ValueError:
        return False
    header = re.search(r"(?im)^\ufeff?\[board\][^\r\n]*", text)
    before, after = (
        (text[: header.end()], text[header.end() :]) if header else (f"{text}{end}[board]", end)
    )
    path.write_bytes((end.join([before, *lines]) + after).encode())
    return True


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
