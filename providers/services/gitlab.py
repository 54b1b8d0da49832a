"""GitLab, through python-gitlab."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import requests
from gitlab import Gitlab
from gitlab.exceptions import GitlabError

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Link
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .api import Answer, Api, Json, Query, segment
from .items import Item

DEVELOPER = 30


class _Recorder(requests.Session):
    """The library's errors leave out the headers, which say how long to wait."""

    answer: Answer

    def __init__(self, api: Api) -> None:
        super().__init__()
        self._api = api

    def request(self, method: Any, url: Any, *_: Any, **options: Any) -> requests.Response:
        headers = {**options.pop("headers"), **self._api.headers}
        response = self._api.http(method, url, headers=headers, **options)
        self.answer = Answer.of(response)
        return response


class GitLabApi(Api):
    scopes = "the scope api and the Developer role"

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        self._server = setup.server.removesuffix("/api/v4")
        self.root = f"{self._server}/api/v4"
        self.headers = {"PRIVATE-TOKEN": self.token.value}
        self.name = self.repo(r"\d+|[\w.-]+(/[\w.-]+)+", "GROUP/PROJECT")
        self.path = f"/projects/{segment(self.name)}"

    def send(self, method: str, path: str, body: Json, query: Query) -> Answer:
        with _Recorder(self) as session, suppress(GitlabError):
            # Obeying the rate limit would sleep unseen, and send a POST again.
            Gitlab(self._server, session=session).http_request(
                method, path, dict(query), body, obey_rate_limit=False, max_retries=0
            )
        return session.answer

    def has_more(self, answer: Answer, seen: int) -> bool:
        return bool(answer.headers.get("x-next-page")) or super().has_more(answer, seen)

    def listing(self, path: str, query: Query | None = None) -> Iterator[Json]:
        return self.pages(self.path + path, {"per_page": 100, **(query or {})})

    def project(self, feature: str) -> Json:
        """Declined unless it takes new `issues` or `merge_requests`."""
        found = self.get(self.path)
        if found.get("archived") or found.get(f"{feature}_access_level") == "disabled":
            raise UsageError(
                f"{self.name} on GitLab takes no new {feature.replace('_', ' ')}.",
                f"Change that in its settings, or set {self.setup.kind}.repo.",
            )
        return found


def gitlab_item(data: Json) -> Item:
    return Item(
        link=Link(key=str(data["iid"]), url=data["web_url"]),
        order=data["iid"],
        title=data["title"],
        body=data.get("description") or "",
        closed=data["state"] in ("closed", "merged"),
        labels=tuple(data.get("labels") or []),
        data=data,
    )
