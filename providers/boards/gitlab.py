"""GitLab's issues. A state is a label, which is also what a GitLab board's lists are."""

from collections.abc import Iterable
from datetime import datetime

from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import BoardSetup, TicketContent

from ..services.board import RemoteBoard, numbered_reference
from ..services.gitlab import GitLabApi, gitlab_item
from ..services.items import Item, Layout
from ..services.sections import Style
from ..services.states import label_changes


class GitLabBoard(RemoteBoard):
    layout = Layout(Style(), title_limit=255, body_limit=1_000_000, body_field="description")

    def __init__(self, setup: BoardSetup) -> None:
        super().__init__(setup)
        self._api = GitLabApi(setup)
        self._issues = f"{self._api.path}/issues"
        self.reference = numbered_reference(self._api.name, "(?:-/)?issues", "-/work_items")

    def check(self) -> str:
        self._api.project("issues")
        return f"issues of {self._api.name} on GitLab, with {self._api.token.source}"

    def create_ticket(self, content: TicketContent) -> Link:
        return gitlab_item(self._api.call("POST", self._issues, self.layout.created(content))).link

    def item(self, key: str) -> Item:
        return gitlab_item(self._api.get(f"{self._issues}/{key}"))

    def recent(self, since: datetime) -> Iterable[Item]:
        query = {"scope": "all", "created_after": f"{since:%Y-%m-%dT%H:%M:%SZ}"}
        return map(gitlab_item, self._api.listing("/issues", query))

    def labelled(self, label: str) -> Iterable[Item]:
        query = {"scope": "all", "state": "opened", "labels": label}
        return map(gitlab_item, self._api.listing("/issues", query))

    def edit(self, item: Item, fields: dict[str, str]) -> None:
        self._api.call("PUT", f"{self._issues}/{item.link.key}", fields)

    def label(self, item: Item, names: list[str]) -> None:
        self.edit(item, {"add_labels": ",".join(names)})

    def move(self, item: Item, state: TicketState) -> None:
        add, remove = label_changes(item, state, self.config.states)
        closes = state in ("done", "dropped") and not item.closed
        fields = {
            "add_labels": ",".join(add),
            "remove_labels": ",".join(remove),
            "state_event": "close" if closes else "",
        }
        if fields := {name: value for name, value in fields.items() if value}:
            self.edit(item, fields)

    def comments(self, key: str) -> Iterable[str]:
        return (note["body"] for note in self._api.listing(f"/issues/{key}/notes"))

    def comment(self, key: str, text: str) -> None:
        self._api.call("POST", f"{self._issues}/{key}/notes", {"body": text})
