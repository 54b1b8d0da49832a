"""What `approve` and `execute` tell a person about the repository's commands."""

from collections.abc import Mapping

from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.detect import Commands, resolve_projects
from plan_to_pr.workspace.sandbox import isolation_for

GET_A_SANDBOX = "Install bubblewrap, or set checks.wrapper."


def describe_checks(project: Project, base: str) -> list[tuple[str, str]]:
    """Labels and their lines, for the person who approves."""
    checks = project.config.checks
    projects = resolve_projects(checks, project.repo, base)
    facts = [
        (name.capitalize(), f"`{command}`" + (f" in {folder}" if folder else ""))
        for folder, commands in projects.items()
        for name, command in commands.listed().items()
    ]
    if hooks := project.repo.commit_hooks():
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
        advice = "" if checks.sandbox == "off" else f" {GET_A_SANDBOX}"
        warn(f"The model's code runs {isolation.describe(True)}: it can read what you can.{advice}")


def runs_commands(project: Project, projects: Mapping[str, Commands]) -> bool:
    return any(found.listed() for found in projects.values()) or bool(project.repo.commit_hooks())
