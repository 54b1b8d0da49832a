"""GitLab's issues. A state is a label, which is also what a GitLab board's lists are."""

from collections.abc import Iterable
from datetime import datetime

from gitlab.const import AccessLevel

from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import BoardSetup, TicketContent

from ..services.board import RemoteBoard, numbered_reference
from ..services.gitlab import GitLabApi, gitlab_item
from ..services.items import Item, Layout
from ..services.sections import Style
from ..services.states import label_changes, sets_labels


class GitLabBoard(RemoteBoard):
    layout = Layout(Style(), title_limit=255, body_limit=1_000_000, body_field="description")

    def __init__(self, setup: BoardSetup) -> None:
        self._api = GitLabApi(setup)
        super().__init__(setup, self._api)
        self._issues = self._api.project.issues
        self.reference = numbered_reference(self._api.name, "(?:-/)?issues", "-/work_items")

    def check(self) -> str:
        lowest = AccessLevel.PLANNER if sets_labels(self.config) else AccessLevel.GUEST
        self._api.require_role("issues", lowest, "label its issues")
        return f"issues of {self._api.name} on GitLab, with {self._api.token.source}"

    def create_ticket(self, content: TicketContent) -> Link:
        return gitlab_item(self._issues.create(self.layout.created(content))).link

    def item(self, key: str) -> Item:
        return gitlab_item(self._issues.get(key))

    def recent(self, since: datetime) -> Iterable[Item]:
        query = {"scope": "all", "created_after": f"{since:%Y-%m-%dT%H:%M:%SZ}"}
        return map(gitlab_item, self._api.listing("/issues", query))

    def labelled(self, label: str) -> Iterable[Item]:
        query = {"scope": "all", "state": "opened", "labels": label}
        return map(gitlab_item, self._api.listing("/issues", query))

    def edit(self, item: Item, fields: dict[str, str]) -> None:
        self._issues.update(item.link.key, fields)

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
        self._issues.get(key, lazy=True).notes.create({"body": text})
