"""The tasks of one ClickUp list."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property

from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import BoardSetup, TicketContent

from ..services.api import Json, Page, Query, segment
from ..services.clickup import ClickUpApi
from ..services.column_board import ColumnBoard
from ..services.items import Item, Layout
from ..services.sections import VisibleStyle
from ..services.states import Column

_MEANINGS: dict[str, TicketState] = {"open": "to do", "done": "done", "closed": "done"}
_MARKDOWN = {"include_markdown_description": "true"}
_COMMENTS_A_PAGE = 25


class ClickUpBoard(ColumnBoard):
    # ClickUp states no limits; these are cautious.
    layout = Layout(VisibleStyle(), 255, 60_000, title_field="name", body_field="markdown_content")
    reference = r"(?:#|CU-|https?://[^/\s]+/t/(?:\d+/)?)?([a-z\d]+)/?(?:[?#]\S*)?"

    def __init__(self, setup: BoardSetup) -> None:
        self._api = ClickUpApi(setup)
        super().__init__(setup, self._api)
        hint = "the list's id; `plan-to-pr init --board URL` does that"
        self._path = "/list/" + self._api.repo(r"\d+", hint)

    @cached_property
    def _list(self) -> Json:
        return self._api.get(self._path)

    def check(self) -> str:
        if self._list.get("permission_level") in ("read", "comment"):
            raise self._api.read_only(f"the list {self._list['name']}")
        return self.described(f"ClickUp list {self._list['name']}")

    def all_columns(self) -> list[Column]:
        statuses = self._list["statuses"]
        return [Column(s["status"], s["status"], _MEANINGS.get(s["type"])) for s in statuses]

    def create_ticket(self, content: TicketContent) -> Link:
        task = {**self.layout.created(content), "status": self.mapped["to do"].id}
        return _item(self._api.call("POST", f"{self._path}/task", task)).link

    def item(self, key: str) -> Item:
        return _item(self._api.get(f"/task/{key}", _MARKDOWN))

    def recent(self, since: datetime) -> Iterator[Item]:
        query: Query = {"include_closed": "true", "date_created_gt": int(since.timestamp() * 1000)}
        for archived in ("false", "true"):
            yield from self._tasks({**query, "archived": archived})

    def labelled(self, label: str) -> Iterable[Item]:
        return self._tasks({"tags[]": label.lower()})

    def edit(self, item: Item, fields: Json) -> None:
        self._api.call("PUT", f"/task/{item.link.key}", fields)

    def label(self, item: Item, names: list[str]) -> None:
        for name in names:
            self._api.call("POST", f"/task/{item.link.key}/tag/{segment(name)}", {})

    def move(self, item: Item, state: TicketState) -> None:
        column = self.mapped.get(state)
        if state == "dropped":
            self.edit(item, {"archived": True})
        elif column and not item.closed and column.id != item.data["status"]["status"]:
            self.edit(item, {"status": column.id})

    def comments(self, key: str) -> Iterator[str]:
        said = self._api.pages(f"/task/{key}/comment", None, "comments", _older_comments)
        return (comment["comment_text"] for comment in said)

    def comment(self, key: str, text: str) -> None:
        self._api.call("POST", f"/task/{key}/comment", {"comment_text": text, "notify_all": False})

    def _tasks(self, query: Query) -> Iterator[Item]:
        query = {**query, **_MARKDOWN, "subtasks": "true", "page": 0}
        return map(_item, self._api.pages(f"{self._path}/task", query, "tasks", _further_tasks))


def _further_tasks(page: Page) -> Query | None:
    """ClickUp counts pages from 0."""
    return None if page.data.get("last_page") else {"page": page.number}


def _older_comments(page: Page) -> Query | None:
    last, is_full = page.items[-1], len(page.items) >= _COMMENTS_A_PAGE
    return {"start": last["date"], "start_id": last["id"]} if is_full else None


def _item(task: Json) -> Item:
    return Item(
        link=Link(key=task["id"], url=task["url"]),
        order=int(task["date_created"]),
        title=task["name"],
        body=task.get("markdown_description") or task.get("description") or "",
        closed=bool(task.get("archived")) or task["status"]["type"] in ("done", "closed"),
        labels=tuple(tag["name"] for tag in task["tags"]),
        data=task,
    )
