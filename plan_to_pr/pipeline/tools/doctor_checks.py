"""What `doctor` finds out about the repository's commands."""

import re
import shutil
from collections.abc import Iterator
from typing import Literal

from plan_to_pr.core.errors import PlanToPrError
from plan_to_pr.gates.keeper import Gatekeeper
from plan_to_pr.pipeline.checks.baseline import Baselines, OnBase, describe_old
from plan_to_pr.pipeline.checks.check_facts import GET_A_SANDBOX, runs_commands
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.dependencies import virtualenvs
from plan_to_pr.workspace.detect import resolve_projects
from plan_to_pr.workspace.sandbox import isolation_for

# A name, a result, the detail and the next step.
Examined = tuple[str, Literal["ok", "problem", "unchecked"], str, str]

_SHELL_WORDS = ("cd", "export", "set", "source", ".", "if", "for", "exit")


def examine_checks(project: Project, commit: str, run_checks: bool) -> Iterator[Examined]:
    """The check that `execute` makes of the base. Outside a sandbox it runs only when asked."""
    checks = project.config.checks
    try:
        keeper = Gatekeeper.open(project.repo.root, project.config.gates)
        projects, isolation = resolve_projects(checks, project.repo, commit), isolation_for(checks)
        if not any(commands.test for commands in projects.values()):
            yield "test", "unchecked", "no command is set or detected", "Set checks.test."
        where = f"commands run {isolation.describe(checks.network)}"
        if runs_commands(project, projects):
            advice = GET_A_SANDBOX if isolation.why_none else ""
            yield "sandbox", "unchecked" if isolation.why_none else "ok", where, advice
        baselines = Baselines(project, "doctor", keeper, projects)
        for folder, commands in projects.items():
            found = {}
            if commands.listed() and (run_checks or not isolation.why_none):
                with project.plans.locked("doctor"):
                    found = baselines.measure(commit, folder, afresh=run_checks)
            if found and commands.setup:
                found.setdefault("setup", OnBase())
            for name, command in commands.listed().items():
                shown = f"`{command}`" + (f" in {folder}" if folder else "")
                yield (
                    _ran(name, shown, found[name])
                    if name in found
                    else _not_run(project, name, command, folder)
                )
    except PlanToPrError as error:
        yield "checks", "problem", error.message, error.next_step


def _ran(name: str, shown: str, result: OnBase) -> Examined:
    if result.unusable:
        return name, "problem", f"{shown} {result.unusable}", result.advice
    if result.failures:
        return name, "ok", f"{shown}: {describe_old(name, result)}", ""
    return name, "ok", f"{shown} passes on the base", ""


def _not_run(project: Project, name: str, command: str, folder: str) -> Examined:
    program = re.match(r"[\w.-]+(?= |$)", command)
    if program and program[0] not in _SHELL_WORDS and not project.config.checks.setup:
        environments = virtualenvs(project.repo.root / folder)
        lent = any((env / "bin" / program[0]).exists() for env in environments)
        if not lent and not shutil.which(program[0]):
            advice = f"Install {program[0]}, or set checks.{name}."
            return name, "problem", f"`{command}`: {program[0]} is not on PATH", advice
    advice = "" if name == "lock" else "Run `plan-to-pr doctor --run-checks` to try it."
    return name, "unchecked", f"`{command}` was not run", advice
