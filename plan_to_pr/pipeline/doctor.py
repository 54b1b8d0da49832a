"""Check keys, access and commands, without spending a model call."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from plan_to_pr.core.errors import DamagedState, PlanToPrError
from plan_to_pr.core.providers import Model
from plan_to_pr.core.records import Place
from plan_to_pr.core.services import Surveys
from plan_to_pr.core.text import count, one_line
from plan_to_pr.llm.prompts import Prompts
from plan_to_pr.pipeline.destination import configured_destination, open_board, open_forge
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.report import DamagedPlan, report_all
from plan_to_pr.pipeline.workbench import CheckFailed, prepare_workbench
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.dependencies import virtualenvs
from plan_to_pr.workspace.detect import Commands, resolve_commands
from plan_to_pr.workspace.worktree import remove_worktree, worktree_path

_RUN_THEM = "Run `plan-to-pr doctor --run-checks` to try it."


@dataclass(frozen=True)
class Finding:
    name: str
    result: Literal["ok", "problem", "outage", "unchecked"]
    detail: str
    next_step: str = ""


def examine(project: Project, run_checks: bool) -> Iterator[Finding]:
    repo = project.repo
    yield _tried("identity", repo.identity)
    yield _tried("prompts", partial(_prompts, project))
    yield _tried("plans", partial(_plans, project))
    try:
        models = project.models()
    except PlanToPrError as error:
        yield _failed("model", error)
    else:
        yield from (_tried("model", partial(_model, model)) for model in models)
    try:
        destination = configured_destination(project)
    except PlanToPrError as error:
        yield _failed("destination", error)
        return
    yield _tried("board", lambda: open_board(project, destination.board, repo.root).check())
    yield from _survey(project, destination.board)
    yield _tried("forge", lambda: open_forge(project, destination.forge, repo.root).check())
    if destination.push:
        yield _tried("origin", partial(_origin, project))
    try:
        base = project.base_branch()
        commit = project.base_commit(base, destination.push)
    except PlanToPrError as error:
        yield _failed("base", error)
        return
    yield Finding("base", "ok", f"{base} at {commit[:7]}")
    commands = resolve_commands(project.config.checks, repo, commit)
    if not commands.test:
        yield Finding("test", "unchecked", "no command is set or detected", "Set checks.test.")
    if run_checks:
        yield from _run(project, commit, commands)
    else:
        yield from (_looked_up(project, *item) for item in commands.listed().items())


def _tried(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except PlanToPrError as error:
        return _failed(name, error)


def _failed(name: str, error: PlanToPrError) -> Finding:
    log = f"\n{error.log}" if isinstance(error, CheckFailed) else ""
    result: Literal["outage", "problem"] = "outage" if error.exit_code == 75 else "problem"
    return Finding(name, result, error.message + log, error.next_step)


def _survey(project: Project, place: Place) -> Iterator[Finding]:
    # The board's own check has reported bad access already.
    with suppress(PlanToPrError):
        board = open_board(project, place, project.repo.root)
        if isinstance(board, Surveys):
            lines = board.survey()
            summary = f"the token sees {count(len(lines), 'board')}"
            yield Finding("boards", "ok", "\n".join([summary, *map(one_line, lines)]))


def _model(model: Model) -> str:
    return f"{model.name}: {model.check()}"


def _prompts(project: Project) -> str:
    overridden = Prompts(project.repo.root).overridden
    return f"overridden here: {', '.join(overridden)}" if overridden else "the built-in ones"


def _plans(project: Project) -> str:
    reports = report_all(project)
    for report in reports:
        if isinstance(report, DamagedPlan):
            raise DamagedState(report.problem, report.next_step)
    return f"{count(len(reports), 'plan')} here"


def _origin(project: Project) -> str:
    origin.check_access(project.repo)
    return "it can be read (pushing was not tried)"


def _looked_up(project: Project, name: str, command: str) -> Finding:
    program = re.match(r"[\w.-]+(?= |$)", command)
    builtin = program and program[0] in ("cd", "export", "set", "source", ".", "if", "for", "exit")
    if program and not builtin and not project.config.checks.setup:
        lent = any((env / "bin" / program[0]).exists() for env in virtualenvs(project.repo.root))
        if not lent and not shutil.which(program[0]):
            advice = f"Install {program[0]}, or set checks.{name}."
            return Finding(name, "problem", f"`{command}`: {program[0]} is not on PATH", advice)
    return Finding(
        name, "unchecked", f"`{command}` was not run", "" if name == "lock" else _RUN_THEM
    )


def _run(project: Project, commit: str, commands: Commands) -> list[Finding]:
    """On the base, in a worktree like the one that a ticket gets."""
    path, progress = worktree_path(project.repo, "doctor", "checks"), project.progress
    findings = []
    with project.plans.locked("doctor"):
        try:
            announce = partial(progress.step, "checks")
            gates = prepare_workbench(project, path, commit, commands, announce)
            for name, command in commands.listed().items():
                if name == "lock":
                    findings.append(_looked_up(project, name, command))
                    continue
                if name != "setup":
                    announce(f"running {command}")
                if name == "setup" or (outcome := gates.shell.run(command)).passed:
                    findings.append(Finding(name, "ok", f"`{command}` passes on the base"))
                    continue
                advice = f"Mend the base, or correct checks.{name}, checks.setup or "
                advice += "checks.copy_ignored."
                findings.append(Finding(name, "problem", f"`{command}`\n{outcome.log}", advice))
        except PlanToPrError as error:
            findings.append(_failed("setup", error))
        finally:
            remove_worktree(project.repo, path)
            path.parent.rmdir()
    progress.finish("checks", "ran", ok=all(finding.result != "problem" for finding in findings))
    return findings
