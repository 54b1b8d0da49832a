"""What `approve`, `execute` and `doctor` tell a person about the repository's commands."""

import re
import shutil
from collections.abc import Iterator, Mapping
from typing import Literal

from plan_to_pr.core.errors import PlanToPrError
from plan_to_pr.gates.hooks import commit_hooks
from plan_to_pr.gates.keeper import Gatekeeper
from plan_to_pr.pipeline.baseline import MEND_THE_BASE, Baselines, OnBase, describe_old
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.dependencies import virtualenvs
from plan_to_pr.workspace.detect import Commands, resolve_projects
from plan_to_pr.workspace.sandbox import isolation_for

# A name, a result, the detail and the next step.
Examined = tuple[str, Literal["ok", "problem", "unchecked"], str, str]

_GET_A_SANDBOX = "Install bubblewrap, or set checks.wrapper."
_SHELL_WORDS = ("cd", "export", "set", "source", ".", "if", "for", "exit")


def describe_checks(project: Project, base: str) -> list[tuple[str, str]]:
    """Labels and their lines, for the person who approves."""
    checks = project.config.checks
    projects = resolve_projects(checks, project.repo, base)
    facts = [
        (name.capitalize(), f"`{command}`" + (f" in {folder}" if folder else ""))
        for folder, commands in projects.items()
        for name, command in commands.listed().items()
    ]
    if hooks := commit_hooks(project.repo):
        facts.append(("Hooks", ", ".join(hook.name for hook in hooks)))
    if facts:
        isolation = isolation_for(checks)
        where = isolation.describe(checks.network)
        facts.append(("Sandbox", f"The model's code runs on this machine, {where}."))
        if isolation.bubblewrap and any(found.setup or found.lock for found in projects.values()):
            facts.append(("", "Setup and lock commands do get the network."))
        passed = f"{', '.join(checks.env)} (checks.env)" if checks.env else "no keys or tokens"
        facts.append(("Variables", passed))
        facts += [("Parallel", "tickets run their checks at the same time")] * checks.parallel
    if not any(commands.test for commands in projects.values()):
        facts.append(("Test", "no command is set or detected, so the code will go untested"))
    return facts


def warn_of_gaps(project: Project, projects: Mapping[str, Commands]) -> None:
    checks, warn = project.config.checks, project.progress.warn
    if not any(commands.test for commands in projects.values()):
        warn("No test command is set or detected, so the code goes untested. Set checks.test.")
    for name in checks.env:
        if name not in project.settings.environment:
            warn(f"checks.env names {name}, which is set neither in the environment nor in .env.")
    isolation = isolation_for(checks)
    if isolation.why_none and runs_commands(project, projects):
        advice = "" if checks.sandbox == "off" else f" {_GET_A_SANDBOX}"
        warn(f"The model's code runs {isolation.describe(True)}: it can read what you can.{advice}")


def runs_commands(project: Project, projects: Mapping[str, Commands]) -> bool:
    return any(found.listed() for found in projects.values()) or bool(commit_hooks(project.repo))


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
            advice = _GET_A_SANDBOX if isolation.why_none else ""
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
        return name, "problem", f"{shown} {result.unusable}", MEND_THE_BASE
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
