"""Where tickets, branches and PRs go."""

from pathlib import Path
from typing import TypeVar

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.providers import load_board, load_forge, require_provider
from plan_to_pr.core.records import Destination, Place
from plan_to_pr.core.remote import Remote, host_of
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import Board, Forge, Request, Requests, ServiceSetup
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.publish.patience import Patience
from plan_to_pr.pipeline.publish.places import LOCAL, Kind
from plan_to_pr.workspace.push_access import check_push_access

C = TypeVar("C", bound=ServiceConfig)


def resolve_destination(project: Project, stored: Destination | None = None) -> Destination:
    """A new plan's has its access proved, so that no model call is spent on a dead end."""
    destination = configured_destination(project, stored)
    if stored is None:
        if why := project.places.why_local():
            project.progress.note(" ".join(why))
        board = open_board(project, destination.board, project.repo.root)
        forge = open_forge(project, destination.forge, project.repo.root)
        patience_for(project, "board").run_alone("board", board.check)
        patience_for(project, "forge").run_alone("forge", forge.check)
        if destination.push:
            check_push_access(project.repo)
    return destination


def configured_destination(project: Project, stored: Destination | None = None) -> Destination:
    """What the config leaves open stays as it was stored with the plan."""
    config, remote = project.config, project.repo.origin
    board = _place(project, "board", stored.board if stored else None)
    forge = _place(project, "forge", stored.forge if stored else None)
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
    return load_board(_setup(project, "board", project.config.board, place, plan_folder))


def open_forge(project: Project, place: Place, plan_folder: Path) -> Forge:
    return load_forge(_setup(project, "forge", project.config.forge, place, plan_folder))


def patience_for(project: Project, kind: Kind) -> Patience:
    return Patience(getattr(project.config, kind), project.progress)


def request_from_ticket(project: Project, reference: str) -> str:
    place = configured_destination(project).board
    board = open_board(project, place, project.repo.root)
    if not isinstance(board, Requests):
        raise UsageError(
            f"The {place.provider} board has no tickets to take a request from.",
            "Set board.provider and its token, or give the request with --file.",
        )
    patience = patience_for(project, "board")
    patience.run_alone("board", board.check)
    return request_text(patience.run_alone("board", lambda: board.read_ticket(reference)))


def request_text(ticket: Request) -> str:
    parts = (ticket.title, ticket.body.strip(), f"From {ticket.link.url}")
    return "\n\n".join(part for part in parts if part)


def _setup(project: Project, kind: Kind, config: C, place: Place, folder: Path) -> ServiceSetup[C]:
    server, trusted = project.places.server(kind, place)
    environment, warn = project.settings.environment, project.progress.warn
    return ServiceSetup(kind, config, place, server, trusted, environment, folder, warn)


def _place(project: Project, kind: Kind, stored: Place | None) -> Place:
    config, places = getattr(project.config, kind), project.places
    if config.provider != "auto":
        require_provider(kind, config.provider)
    if config.provider != "auto" or stored is None:
        return places.place(kind, places.provider(kind))
    if stored.provider == LOCAL:
        return stored
    # Pointing origin at another repository there changes the destination.
    if stored.provider in (places.origin_service, project.config.forge.provider):
        return places.place(kind, stored.provider)
    host = host_of(config.url) if config.url else stored.host
    return Place(provider=stored.provider, host=host, repo=config.repo or stored.repo)
