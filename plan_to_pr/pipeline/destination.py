"""Where tickets, branches and PRs go."""

from pathlib import Path
from typing import Literal

from plan_to_pr.core.config import ServiceConfig
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.providers import (
    Board,
    Forge,
    ServiceSetup,
    load_board,
    load_forge,
    require_provider,
)
from plan_to_pr.core.records import Destination, Place
from plan_to_pr.core.remote import Remote, host_of
from plan_to_pr.pipeline.project import Project

LOCAL = "local"


def resolve_destination(project: Project, stored: Destination | None = None) -> Destination:
    """What the config leaves open stays as it was stored with the plan."""
    config, remote = project.config, project.repo.origin
    board = _place("board", config.board, remote, stored.board if stored else None)
    forge = _place("forge", config.forge, remote, stored.forge if stored else None)
    push = config.forge.push
    if stored and stored.forge.provider == LOCAL and "push" not in config.forge.model_fields_set:
        push = stored.push
    push = push or forge.provider != LOCAL
    if push and remote is None:
        raise UsageError(
            "Branches are to be pushed, but this repository has no remote named origin.",
            "Run `git remote add origin URL`, or use the local forge with forge.push = false.",
        )
    if forge.provider == LOCAL:
        pushed_to = remote if push and remote else Remote(None, "")
        forge = Place(provider=LOCAL, host=pushed_to.host, repo=pushed_to.repo or None)
    return Destination(board=board, forge=forge, push=push)


def open_board(project: Project, place: Place, plan_folder: Path) -> Board:
    environment = project.settings.environment
    return load_board(ServiceSetup(project.config.board, place, environment, plan_folder))


def open_forge(project: Project, place: Place, plan_folder: Path) -> Forge:
    environment = project.settings.environment
    return load_forge(ServiceSetup(project.config.forge, place, environment, plan_folder))


def _place(
    kind: Literal["board", "forge"],
    config: ServiceConfig,
    remote: Remote | None,
    stored: Place | None,
) -> Place:
    if config.provider == "auto":
        return stored or Place(provider=LOCAL)
    require_provider(kind, config.provider)
    if config.provider == LOCAL:
        return Place(provider=LOCAL)
    return Place(
        provider=config.provider,
        host=host_of(config.url) if config.url else remote.host if remote else None,
        repo=config.repo or (remote.repo if remote else None),
    )
