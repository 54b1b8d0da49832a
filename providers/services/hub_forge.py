"""Pull requests on GitHub or Gitea."""

from collections.abc import Iterable
from typing import Any

from plan_to_pr.core.records import Link
from plan_to_pr.core.services import ForgeSetup, Missing, PullState, PullStatus, ReviewComment

from .api import Json, segment
from .forge import RemoteForge
from .hub import HubApi, hub_item
from .items import Item


class HubForge(RemoteForge):
    def __init__(self, setup: ForgeSetup, api: HubApi) -> None:
        super().__init__(setup, api)
        self.api = api
        self.pulls = f"{api.path}/pulls"

    def check(self) -> str:
        granted = self.api.permissions("pull_requests")
        if "pull" in granted and "push" not in granted:
            raise self.api.read_only(self.api.name, "push to it")
        return f"pull requests of {self.api.name} on {self.api.title}, with {self.api.token.source}"

    def pull_status(self, link: Link) -> PullStatus:
        data = self.item(link.key).data
        state: PullState = "merged" if data.get("merged_at") else data["state"]
        return PullStatus(state, data["head"]["sha"], data["base"]["ref"], bool(data.get("draft")))

    def retarget(self, link: Link, target: str) -> None:
        self.edit(link, {"base": target})

    def item(self, key: str) -> Item:
        return hub_item(self.api.get(f"{self.pulls}/{key}"))

    def edit(self, link: Link, fields: dict[str, str]) -> None:
        self.api.call("PATCH", f"{self.pulls}/{link.key}", fields)

    def label(self, item: Item, names: list[str]) -> None:
        self.api.add_labels(item.link.key, names)

    def request_review(self, item: Item, name: str) -> None:
        _, is_team, team = name.partition("/")
        body = {"team_reviewers": [team]} if is_team else {"reviewers": [name]}
        self.api.call("POST", f"{self.pulls}/{item.link.key}/requested_reviewers", body)

    def can_write(self, item: Item, author: str) -> bool:
        try:
            found = self.api.get(f"{self.api.path}/collaborators/{segment(author)}/permission")
        except Missing:
            return False
        return found["permission"] in ("write", "admin", "owner")

    def conversation(self, item: Item) -> Iterable[ReviewComment]:
        listed = self.api.listing(f"/issues/{item.link.key}/comments")
        return (hub_comment("comment", data) for data in listed)

    def reviews(self, item: Item) -> list[Json]:
        listed = self.api.listing(f"/pulls/{item.link.key}/reviews")
        return [review for review in listed if review["state"] != "PENDING"]


def hub_comment(kind: str, data: Json, **details: Any) -> ReviewComment:
    author = (data.get("user") or {}).get("login", "")
    return ReviewComment(f"{kind}-{data['id']}", author, False, data.get("body") or "", **details)
