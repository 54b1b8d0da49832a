"""GitLab, through python-gitlab."""

from collections.abc import Iterator
from contextlib import suppress

from gitlab import Gitlab
from gitlab.base import RESTObject
from gitlab.exceptions import GitlabError

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Link
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .api import Api, Headers, Json, Query, segment
from .items import Item
from .relay import Relay


class GitLabApi(Api):
    scopes = "the scope api and the Developer role"
    library_errors = (GitlabError,)

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        server = setup.server.removesuffix("/api/v4")
        self.root = f"{server}/api/v4"
        self.headers = {"PRIVATE-TOKEN": self.token.value}
        self.name = self.repo(r"\d+|[\w.-]+(/[\w.-]+)+", "GROUP/PROJECT")
        self.path = f"/projects/{segment(self.name)}"
        self.client = Gitlab(server, session=Relay(self, self.root))
        self.project = self.client.projects.get(self.name, lazy=True)

    def fetch(self, method: str, path: str, body: Json, query: Query) -> tuple[Json, Headers]:
        response = self.client.http_request(method, path, dict(query), body)
        return response.json(), response.headers

    def listing(self, path: str, query: Query | None = None) -> Iterator[Json]:
        return self.pages(self.path + path, {"per_page": 100, **(query or {})})

    def require_role(self, feature: str, lowest: int, act: str) -> None:
        """Raises unless this token can add `issues` or `merge_requests`, as far as GitLab says."""
        found = self.get(self.path)
        if found.get("archived") or found.get(f"{feature}_access_level") == "disabled":
            raise UsageError(
                f"{self.name} on GitLab takes no new {feature.replace('_', ' ')}.",
                f"Change that in its settings, or set {self.setup.kind}.repo.",
            )
        # Access through a shared group shows as none at all.
        granted = (found.get("permissions") or {}).values()
        if max((access["access_level"] for access in granted if access), default=lowest) < lowest:
            raise self.read_only(self.name, act)
        if self._scopes() & {"read_api", "api"} == {"read_api"}:
            raise self.read_only(self.name)

    def _scopes(self) -> set[str]:
        # An OAuth token, or an old server, does not tell.
        with suppress(UsageError):
            return set(self.get("/personal_access_tokens/self")["scopes"])
        return set()


def gitlab_item(found: RESTObject | Json) -> Item:
    data = found.asdict() if isinstance(found, RESTObject) else found
    return Item(
        link=Link(key=str(data["iid"]), url=data["web_url"]),
        order=data["iid"],
        title=data["title"],
        body=data.get("description") or "",
        closed=data["state"] in ("closed", "merged"),
        labels=tuple(data.get("labels") or []),
        data=data,
    )
