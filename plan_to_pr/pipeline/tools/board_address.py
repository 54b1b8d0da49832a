"""From a board's web address to its settings, with its lists mapped."""

import json
import re
from dataclasses import replace
from urllib.parse import urlsplit

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.remote import host_of, is_loopback, web_address
from plan_to_pr.core.service_access import SERVICES
from plan_to_pr.core.service_config import StateNames
from plan_to_pr.core.services import HasColumns
from plan_to_pr.core.text import one_line
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.publish.destination import open_board, patience_for

# These paths give their service away; the first group is `board.repo`.
_TELLING_PATHS = {
    "trello": r"/b/([A-Za-z\d]+)(?:/.*)?",
    "clickup": r"/\d+/v/(?:\w+/)?(?:li/|6-)(\d+)(?:-\d+)?",
    "gitlab": r"/(.+?)/-/.*",
    "azure": r"/(.+?)/_(?:boards|workitems|backlogs|sprints|git)\b.*",
}
_PLAIN_PATHS = {"gitlab": r"/(.+)", "azure": r"/(.+)"}
_OWNER_AND_NAME = r"/([^/]+/[^/]+?)(?:\.git)?(?:/.*)?"
_WEB_HOSTS = ("trello.com", "www.trello.com", "app.clickup.com")


def board_settings(project: Project, address: str) -> list[str]:
    """The lines for [board], once the board has answered."""
    provider, server, repo = _parse(project, address.strip())
    host, origin = host_of(server), project.repo.origin
    is_public = host in (*_WEB_HOSTS, SERVICES[provider].public_host)
    settings = {"provider": provider, "repo": repo} | ({} if is_public else {"url": server})
    project = _with_board(project, settings)
    board = open_board(project, project.places.place("board", provider), project.repo.root)
    patience_for(project, "board").run_alone("board", board.check)
    if isinstance(board, HasColumns):
        columns = {state.replace(" ", "_"): name for state, name in board.columns().items()}
        settings |= {f"states.{state}": columns.get(state, "") for state in StateNames.model_fields}
    lines = [
        f"{key} = {json.dumps(one_line(v), ensure_ascii=False)}" for key, v in settings.items()
    ]
    if not is_public and not is_loopback(host) and host != (origin and origin.host):
        lines[2] = f"# A tracked file cannot name this server: set PLAN_TO_PR_BOARD__URL={server}"
    return lines


def _parse(project: Project, address: str) -> tuple[str, str, str]:
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
        server, path = web_address(f"{parts.scheme}://{parts.netloc}"), parts.path.rstrip("/")
    except ValueError as error:
        raise UsageError(
            f"--board {error}.", "Copy the board's address from the browser."
        ) from None
    provider = project.places.service_at(parts.hostname)
    for name, pattern in _TELLING_PATHS.items():
        if provider in (name, None) and (found := re.fullmatch(pattern, path)):
            return name, server, found[1]
    provider = provider or project.places.provider("board")
    found = re.fullmatch(_PLAIN_PATHS.get(provider, _OWNER_AND_NAME), path)
    if found and provider in SERVICES and SERVICES[provider].hosts_git:
        return provider, server, found[1]
    raise UsageError(
        f"{server}{path} is not the address of a board that plan-to-pr can recognise.",
        "Give a Trello board, a ClickUp list, an Azure project or a repository. For a GitHub or "
        "Gitea server of your own, set GH_HOST or GITEA_URL first.",
    )


def _with_board(project: Project, values: dict[str, str]) -> Project:
    settings = project.settings
    board = settings.config.board.model_copy(update=values)
    # An address that the user typed may be given their token.
    tracked = settings.tracked_keys - {f"board.{key}" for key in values}
    config = settings.config.model_copy(update={"board": board})
    return replace(project, settings=replace(settings, config=config, tracked_keys=tracked))
