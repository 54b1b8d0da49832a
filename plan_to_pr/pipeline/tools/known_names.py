"""The names that a repository has for a flag, each with a few words about it.

Shell completion waits for these, so they read no config, ask no remote and import late.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from plan_to_pr.workspace.git import Git, forget_inherited_repository

if TYPE_CHECKING:
    from plan_to_pr.gates.registry import Registry
    from plan_to_pr.state.folder import PlanFolder

_PLAN_BRANCH = re.compile(r"(?:origin/)?plan-to-pr/([^/]+)/plan")
_OUR_BRANCH = re.compile(r"(?:origin/)?plan-to-pr/")


def plan_ids(folder: Path) -> dict[str, str]:
    """From their branches, so that those fetched from origin count too."""
    return {found[1]: "" for found in map(_PLAN_BRANCH.fullmatch, _branch_names(folder)) if found}


def branches(folder: Path) -> dict[str, str]:
    theirs = (name for name in _branch_names(folder) if not _OUR_BRANCH.match(name))
    return {name: "" for name in theirs if name != "origin/HEAD"}


def bases(folder: Path) -> dict[str, str]:
    """A base is named without its remote."""
    return {name.removeprefix("origin/"): "" for name in branches(folder)}


def tickets(folder: Path, plan_id: str | None) -> dict[str, str]:
    return {ticket.id: ticket.title for ticket in _plan_folder(folder, plan_id).plan().tickets}


def tasks(folder: Path, plan_id: str | None) -> dict[str, str]:
    return {task.id: task.title for _, task in _plan_folder(folder, plan_id).plan().tasks()}


def state_files(folder: Path) -> dict[str, str]:
    from plan_to_pr.state.folder import APPROVAL, EXECUTION, PLAN, TICKETS

    return {file.name: "" for file in (PLAN, APPROVAL, TICKETS, EXECUTION)}


def gates(folder: Path, builtin: bool) -> dict[str, str]:
    return {name: gate.description for name, gate in _registry(folder, builtin).gates.items()}


def cases(folder: Path, builtin: bool) -> dict[str, str]:
    from plan_to_pr.harness.cases import case_ids

    return dict.fromkeys(case_ids(_registry(folder, builtin)), "")


def _branch_names(folder: Path) -> list[str]:
    forget_inherited_repository()
    places = ("refs/heads", "refs/remotes/origin")
    return Git(folder).run("for-each-ref", "--format=%(refname:lstrip=2)", *places).splitlines()


def _plan_folder(folder: Path, plan_id: str | None) -> "PlanFolder":
    from plan_to_pr.state.plans import Plans
    from plan_to_pr.workspace.repository import Repository

    return Plans(Repository.containing(folder)).pick(plan_id)


def _registry(folder: Path, builtin: bool) -> "Registry":
    from plan_to_pr.harness.site import Site

    return Site.open(folder, builtin).registry
