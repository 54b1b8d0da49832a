"""The part of GitHub's API that Gitea shares."""

from collections.abc import Iterator
from typing import ClassVar

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Link
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .api import Api, Json, Query
from .items import Item


class HubApi(Api):
    page_size: ClassVar[Query]

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        self.name = self.repo(r"[\w.-]+/[\w.-]+", "OWNER/NAME")
        self.path = f"/repos/{self.name}"

    def listing(
        self, path: str, query: Query | None = None, field: str | None = None
    ) -> Iterator[Json]:
        return self.pages(self.path + path, {**self.page_size, **(query or {})}, field)

    def repository(self, feature: str) -> Json:
        """Declined unless it takes new `issues` or `pull_requests`."""
        found = self.get(self.path)
        if not isinstance(found, dict):
            raise UsageError(
                f"{self.root} does not answer as {self.title}'s API.",
                f"Check {self.setup.kind}.url.",
            )
        if found.get("archived") or found.get(f"has_{feature}") is False:
            state = "archived" if found.get("archived") else "turned off"
            raise UsageError(
                f"The {feature.replace('_', ' ')} of {self.name} on {self.title} are {state}.",
                f"Change that in its settings, or set {self.setup.kind}.repo or "
                f"{self.setup.kind}.provider.",
            )
        return found

    def add_labels(self, number: str, names: list[str]) -> None:
        if names:
            self.call("POST", f"{self.path}/issues/{number}/labels", {"labels": names})

    def comment(self, number: str, body: str) -> None:
        self.call("POST", f"{self.path}/issues/{number}/comments", {"body": body})


def hub_link(data: Json) -> Link:
    return Link(key=str(data["number"]), url=data["html_url"])


def hub_item(data: Json) -> Item:
    return Item(
        link=hub_link(data),
        order=data["number"],
        title=data["title"],
        body=data.get("body") or "",
        closed=data["state"] == "closed",
        labels=tuple(label["name"] for label in data.get("labels") or []),
        data=data,
    )
