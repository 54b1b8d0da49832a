"""Which token belongs to which service, and which hosts may be given it."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.process import run_process
from plan_to_pr.core.remote import host_of, is_loopback
from plan_to_pr.core.secrets import remember_secrets
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup


@dataclass(frozen=True)
class Service:
    title: str
    public_host: str | None
    token_variables: tuple[str, ...]
    # In these, the service's own tools name the server that the token is for.
    host_variables: tuple[str, ...] = ()
    hosts_git: bool = True


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    source: str


SERVICES = {
    "github": Service(
        "GitHub",
        "github.com",
        ("GITHUB_TOKEN", "GH_TOKEN"),
        ("GH_HOST", "GITHUB_SERVER_URL", "GITHUB_API_URL"),
    ),
    "gitlab": Service(
        "GitLab", "gitlab.com", ("GITLAB_TOKEN",), ("GITLAB_HOST", "GITLAB_URL", "CI_SERVER_URL")
    ),
    "gitea": Service("Gitea", None, ("GITEA_TOKEN",), ("GITEA_URL", "GITEA_SERVER_URL")),
    "azure": Service(
        "Azure DevOps",
        "dev.azure.com",
        ("AZURE_DEVOPS_EXT_PAT", "SYSTEM_ACCESSTOKEN"),
        ("SYSTEM_COLLECTIONURI",),
    ),
    "trello": Service("Trello", "api.trello.com", ("TRELLO_TOKEN",), hosts_git=False),
    "clickup": Service("ClickUp", "api.clickup.com", ("CLICKUP_API_TOKEN",), hosts_git=False),
}
HOST_VARIABLES = tuple(name for service in SERVICES.values() for name in service.host_variables)
_ENTERPRISE_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")


def named_servers(provider: str, environment: Mapping[str, str]) -> dict[str, str]:
    """By host, the servers that the service's usual variables name."""
    values = (environment.get(name, "").strip() for name in SERVICES[provider].host_variables)
    urls = [value if "://" in value else f"https://{value}" for value in values if value]
    urls = [re.sub(r"//[\w-]+\.visualstudio\.com\b", "//dev.azure.com", url) for url in urls]
    return {host: url.rstrip("/") for url in reversed(urls) if (host := host_of(url))}


def find_token(
    provider: str, server: str, trusted: bool, environment: Mapping[str, str]
) -> Token | None:
    service, host = SERVICES[provider], host_of(server) or ""
    variables = service.token_variables
    if provider == "github" and host not in ("github.com", "api.github.com"):
        variables = (*_ENTERPRISE_VARIABLES, *variables)
    if trusted or _is_home(provider, server, environment):
        for name in variables:
            if token := variable_token(name, environment):
                return token
    # gh keeps its logins by host, so it answers only for a host that the user has signed in to.
    if provider == "github" and server.startswith("https://"):
        return _gh_login(host.removeprefix("api."))
    return None


def require_token(setup: ServiceSetup[ServiceConfig]) -> Token:
    provider, environment = setup.place.provider, setup.environment
    if token := find_token(provider, setup.server, setup.server_is_trusted, environment):
        return token
    service = SERVICES[provider]
    if present := next((name for name in service.token_variables if environment.get(name)), None):
        raise UsageError(
            f"{present} is not sent to {setup.server}: nothing of yours says it belongs there.",
            f"If it does, set PLAN_TO_PR_{setup.kind.upper()}__URL={setup.server}, or "
            f"{setup.kind}.url in your user config.",
        )
    login = ", or run `gh auth login`" if provider == "github" else ""
    raise UsageError(
        f"The {setup.kind} is {service.title}, and {' or '.join(service.token_variables)} is not "
        "set.",
        f"Set it in the environment or a .env{login}. docs/providers.md gives the scopes.",
    )


def variable_token(name: str, environment: Mapping[str, str]) -> Token | None:
    value = environment.get(name, "").strip()
    # An HTTP client would print a malformed header in its error.
    if not re.fullmatch(r"[!#-~]*", value):
        raise UsageError(f"{name} holds a space or an unusual character.", "Copy it afresh.")
    return Token(value, name) if value else None


def _is_home(provider: str, server: str, environment: Mapping[str, str]) -> bool:
    host = host_of(server)
    servers = named_servers(provider, environment)
    # A token for the server that a variable names is not for the public one.
    elsewhere = any(not is_loopback(other) and other != f"api.{host}" for other in servers)
    public = host == SERVICES[provider].public_host and server.startswith("https://")
    named = servers.get(host or "")
    # A variable that says https does not vouch for plain http.
    as_named = named is not None and (server.startswith("https://") or named.startswith("http://"))
    return (public and not elsewhere) or as_named or is_loopback(host)


@cache
def _gh_login(host: str) -> Token | None:
    if not (program := shutil.which("gh")):
        return None
    # With one of these set, gh would hand it out for any host.
    hidden = (*_ENTERPRISE_VARIABLES, *SERVICES["github"].token_variables)
    done = run_process(
        [program, "auth", "token", "--hostname", host],
        folder=Path(Path.cwd().anchor),
        environment={name: value for name, value in os.environ.items() if name not in hidden},
        timeout=15,
        max_output=4096,
    )
    value = done.stdout.decode(errors="replace").strip()
    if done.code or not re.fullmatch(r"[!#-~]+", value):
        return None
    remember_secrets({"GH_TOKEN": value})
    return Token(value, "the gh login")
