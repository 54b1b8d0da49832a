"""`gates list` and `gates run`: the gates outside a plan."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from plan_to_pr.core.config_reader import read_settings
from plan_to_pr.core.errors import UsageError, WorkFailed
from plan_to_pr.core.progress import Progress
from plan_to_pr.gates.change import Change, Intent
from plan_to_pr.gates.keeper import Gatekeeper, Ruling
from plan_to_pr.gates.local_changes import checkout_change, read_event, staged_change, tool_change
from plan_to_pr.gates.own import launcher_in, run_own
from plan_to_pr.gates.posture import Standing, flaw_of, known_gate
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.tools.local_commands import COMMAND_GATES, run_command_gate
from plan_to_pr.workspace.repository import Repository


@dataclass(frozen=True)
class Request:
    names: Sequence[str]
    staged: bool
    base: str | None
    intent: str
    # A coding agent's hook input.
    event: bytes | None


@dataclass(frozen=True)
class Judged:
    files: Sequence[str]
    rulings: list[Ruling]


def list_gates(folder: Path, progress: Progress) -> list[dict[str, object]]:
    return [_row(standing) for standing in _open(folder, progress)[0].standings.values()]


def _row(standing: Standing) -> dict[str, object]:
    gate = standing.gate
    return {
        "name": standing.name,
        "posture": standing.posture,
        "inviolable": gate.inviolable,
        "decided_by": standing.decided_by,
        "trigger": {"kind": gate.trigger.kind, "where": gate.trigger.where},
        "source": "built-in" if standing.builtin else gate.runner,
        "description": gate.description,
        "debt": standing.debt,
        "exemptions": [{**e.model_dump(), "flaw": flaw_of(e)} for e in standing.exemptions],
    }


def run_gates(folder: Path, progress: Progress, request: Request) -> Judged:
    # Opening the repository forgets what git tells a hook.
    index = Path(named).absolute() if (named := os.environ.get("GIT_INDEX_FILE")) else None
    keeper, project = _open(folder, progress)
    repo = project.repo if project else None
    names = [_runnable(keeper, name) for name in request.names]
    change = None if request.event is None else tool_change(read_event(request.event), repo)
    stage = "tool" if change else "diff"
    change = change or _diff(repo or Repository.containing(folder), request, index)
    change = replace(change, intent=Intent(description=request.intent))
    launch, rulings = launcher_in(keeper.root), []
    for name in names or keeper.armed(stage):
        standing = keeper.standings[name]
        if name in COMMAND_GATES:
            if stage == "tool" or project is None:
                raise UsageError(
                    f"The gate {name} judges a diff, not a tool call.",
                    "Arm it on an event with no tool call, such as Stop.",
                )
            rulings += run_command_gate(project, keeper, name, change)
        elif stage == "tool" and not standing.builtin and standing.posture != "off":
            findings = run_own(standing.gate, keeper.root, request.event or b"", launch)
            rulings.append(keeper.rule(name, findings))
        else:
            rulings.append(keeper.run(name, stage, change, launch))
    return Judged(change.paths, rulings)


def refuse_if_blocked(judged: Judged, request: Request) -> None:
    if blocking := [ruling for ruling in judged.rulings if ruling.blocks]:
        said = "\n".join(f"{r.verdict.gate} {r.verdict.label()}: {r.reason}" for r in blocking)
        advice = "Mend that, then try again."
        if any(r.verdict.gate in ("lost-code", "protect-tests") for r in blocking):
            advice = 'Mend that. If it is meant, say so: PLAN_TO_PR_INTENT="Remove NAME".'
        # Agents stop only at exit 2.
        kind = WorkFailed if request.event is None else UsageError
        raise kind(said, blocking[0].next_step or advice)


def _diff(repo: Repository, request: Request, index: Path | None) -> Change:
    if request.staged or index:
        return staged_change(repo, request.base, index)
    return checkout_change(repo, request.base)


def _open(folder: Path, progress: Progress) -> tuple[Gatekeeper, Project | None]:
    """An agent's hook must work in a plain folder too."""
    try:
        Repository.containing(folder)
    except UsageError:
        if not folder.is_dir():
            raise
        return Gatekeeper.open(folder.resolve(), read_settings(folder).config.gates), None
    project = Project.open(folder, progress)
    return Gatekeeper.open(project.repo.root, project.config.gates), project


def _runnable(keeper: Gatekeeper, asked: str) -> str:
    name = known_gate(asked, keeper.standings)
    is_runnable = name in COMMAND_GATES or keeper.reads_changes(name)
    if keeper.standings[name].builtin and not is_runnable:
        raise UsageError(
            f"The gate {name} judges a step of a plan, not a diff, so it runs only there.",
            "Name another gate, or none.",
        )
    return name
