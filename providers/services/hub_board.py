"""Issues on GitHub or Gitea. A state is a label until the issue closes."""

from abc import abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import ClassVar

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import BoardSetup, Missing, TicketContent

from .api import Query
from .board import RemoteBoard, numbered_reference
from .hub import HubApi, hub_item
from .items import Item
from .states import label_changes, sets_labels


class HubBoard(RemoteBoard):
    # What else a list of issues needs.
    only_issues: ClassVar[Query]

    def __init__(self, setup: BoardSetup, api: HubApi) -> None:
        super().__init__(setup, api)
        self.api = api
        self.issues = f"{api.path}/issues"
        self.reference = numbered_reference(api.name, "issues")

    def check(self) -> str:
        if self.api.permissions("issues") == {"pull"} and sets_labels(self.config):
            self.cannot_label(self.api.read_only(self.api.name, "label its issues"))
        # A token can see the repository and still be kept from its issues.
        self.api.get(self.issues, {**self.only_issues, **dict.fromkeys(self.api.page_size, 1)})
        return f"issues of {self.api.name} on {self.api.title}, with {self.api.token.source}"

    def cannot_label(self, error: UsageError) -> None:
        raise error

    def create_ticket(self, content: TicketContent) -> Link:
        return hub_item(self.api.call("POST", self.issues, self.layout.created(content))).link

    def item(self, key: str) -> Item:
        return hub_item(self.api.get(f"{self.issues}/{key}"))

    def recent(self, since: datetime) -> Iterable[Item]:
        return self._list({"state": "all", "since": f"{since:%Y-%m-%dT%H:%M:%SZ}"})

    def labelled(self, label: str) -> Iterable[Item]:
        return self._list({"state": "open", "labels": label})

    def edit(self, item: Item, fields: dict[str, str]) -> None:
        self.api.call("PATCH", f"{self.issues}/{item.link.key}", fields)

    def label(self, item: Item, names: list[str]) -> None:
        self.api.add_labels(item.link.key, names)

    def move(self, item: Item, state: TicketState) -> None:
        add, remove = label_changes(item, state, self.config.states)
        self.label(item, add)
        labels = f"{self.issues}/{item.link.key}/labels"
        for name in remove:
            with suppress(Missing):
                self.api.call("DELETE", f"{labels}/{self.label_id(item, name)}")
        if state in ("done", "dropped") and not item.closed:
            self.edit(item, self.closing(state))

    def comments(self, key: str) -> Iterable[str]:
        return (comment["body"] for comment in self.api.listing(f"/issues/{key}/comments"))

    def comment(self, key: str, text: str) -> None:
        self.api.comment(key, text)

    def _list(self, query: Query) -> Iterable[Item]:
        listed = self.api.listing("/issues", {**self.only_issues, **query})
        return (hub_item(data) for data in listed if not data.get("pull_request"))

    @abstractmethod
    def label_id(self, item: Item, name: str) -> str: ...

    @abstractmethod
    def closing(self, state: TicketState) -> dict[str, str]: ...
