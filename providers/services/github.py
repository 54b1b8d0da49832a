"""GitHub, through PyGithub's requester: its objects fetch behind the caller's back."""

import threading
from typing import ClassVar

from github import Auth, Github

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.remote import host_of, is_loopback
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .answers import Answer
from .api import Json, Query
from .hub import HubApi

_PUBLIC_API = "https://api.github.com"


class GitHubApi(HubApi):
    scopes = "write access to contents, issues and pull requests (classic scope: repo)"
    page_size: ClassVar[Query] = {"per_page": 100}

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        self.root = _api_root(setup)
        # The client's connection holds one request's state.
        self._lock = threading.Lock()
        self._requester = Github(
            auth=Auth.Token(self.token.value),
            base_url=self.root,
            timeout=setup.config.timeout_seconds,
            # The default sends a POST again, which duplicates issues.
            retry=None,
            seconds_between_requests=None,
            # The public service limits how fast content is made.
            seconds_between_writes=1 if self.root == _PUBLIC_API else None,
        ).requester

    def send(self, method: str, path: str, body: Json, query: Query) -> Answer:
        with self._lock:
            try:
                return Answer(*self._requester.requestJson(method, path, dict(query), input=body))
            except RuntimeError:
                raise UsageError(
                    f"GitHub redirected {method} {path} to another server.",
                    f"Give the new address in origin's URL or {self.setup.kind}.url.",
                ) from None


def _api_root(setup: ServiceSetup[ServiceConfig]) -> str:
    server, host = setup.server, host_of(setup.server) or ""
    named = setup.environment.get("GITHUB_API_URL", "").strip().rstrip("/")
    is_for_host = host_of(named) in (host, f"api.{host}") or is_loopback(host_of(named))
    if is_for_host and not setup.config.url:
        return named
    if host == "github.com" or (host.endswith(".ghe.com") and not host.startswith("api.")):
        return f"https://api.{host}"
    # A proxy on this machine serves the API at its root.
    if server.endswith("/api/v3") or host.startswith("api.") or is_loopback(host):
        return server
    return f"{server}/api/v3"
