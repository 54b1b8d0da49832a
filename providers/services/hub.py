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

    def permissions(self, feature: str) -> set[str]:
        """The account's, such as pull and push. Raises unless `issues` or `pull_requests` are on.

        An app's token shows none at all, whatever it has.
        """
        found, headers = self.fetch("GET", self.path, None, {})
        if found.get("archived") or found.get(f"has_{feature}") is False:
            state = "archived" if found.get("archived") else "turned off"
            raise UsageError(
                f"The {feature.replace('_', ' ')} of {self.name} on {self.title} are {state}.",
                f"Change that in its settings, or set {self.setup.kind}.repo or "
                f"{self.setup.kind}.provider.",
            )
        # Only GitHub's classic tokens say what they may do; an app's has the header, but empty.
        if scopes := headers.get("x-oauth-scopes"):
            enough = {"repo"} if found.get("private") else {"repo", "public_repo"}
            if enough.isdisjoint(map(str.strip, scopes.split(","))):
                raise self.read_only(self.name)
        return {name for name, granted in (found.get("permissions") or {}).items() if granted}

    def add_labels(self, number: str, names: list[str]) -> None:
        if names:
            self.call("POST", f"{self.path}/issues/{number}/labels", {"labels": names})

    def comment(self, number: str, body: str) -> None:
        self.call("POST", f"{self.path}/issues/{number}/comments", {"body": body})


def hub_item(data: Json) -> Item:
    return Item(
        link=Link(key=str(data["number"]), url=data["html_url"]),
        order=data["number"],
        title=data["title"],
        body=data.get("body") or "",
        closed=data["state"] == "closed",
        labels=tuple(label["name"] for label in data.get("labels") or []),
        data=data,
    )
