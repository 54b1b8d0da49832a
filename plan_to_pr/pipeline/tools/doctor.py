"""Check keys, access and commands, without spending a model call."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from plan_to_pr.core.errors import DamagedState, PlanToPrError, TryLater, UsageError
from plan_to_pr.core.providers import Model
from plan_to_pr.core.records import Place
from plan_to_pr.core.services import Surveys
from plan_to_pr.core.text import count, one_line
from plan_to_pr.llm.prompts import Prompts
from plan_to_pr.pipeline.governed import check_control_plane
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.publish.destination import configured_destination, open_board, open_forge
from plan_to_pr.pipeline.report import DamagedPlan, report_all
from plan_to_pr.pipeline.tools.doctor_checks import examine_checks
from plan_to_pr.workspace.push_access import check_push_access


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
    if url := project.config.governance.url:
        yield _tried("policy", partial(check_control_plane, project.settings, url))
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
    if why := project.places.why_local():
        yield Finding("auto", "unchecked", *why)
    if destination.push:
        yield _tried("origin", partial(_origin, project))
    try:
        base = project.base_branch()
        commit = project.base_commit(base, destination.push)
    except PlanToPrError as error:
        yield _failed("base", error)
        return
    yield Finding("base", "ok", f"{base} at {commit[:7]}")
    yield from (Finding(*found) for found in examine_checks(project, commit, run_checks))


def require_health(findings: list[Finding]) -> None:
    if bad := [finding for finding in findings if finding.result in ("problem", "outage")]:
        kind = UsageError if any(finding.result == "problem" for finding in bad) else TryLater
        names = ", ".join(dict.fromkeys(finding.name for finding in bad))
        raise kind(f"{count(len(bad), 'check')} failed: {names}.", bad[0].next_step)


def _tried(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except PlanToPrError as error:
        return _failed(name, error)


def _failed(name: str, error: PlanToPrError) -> Finding:
    result: Literal["outage", "problem"] = "outage" if error.exit_code == 75 else "problem"
    return Finding(name, result, error.message, error.next_step)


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
    check_push_access(project.repo)
    return "it allows a dry run of a push"
