"""Trello cards, with a real checklist and the PR as an attachment."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property

from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import BoardSetup, Changed, Declined, TicketContent

from ..services.api import Json, Query
from ..services.column_board import ColumnBoard
from ..services.items import Item, Layout
from ..services.sections import VisibleStyle
from ..services.states import Column
from ..services.trello import TrelloApi

_CARD_FIELDS = "name,desc,idList,closed,shortLink,shortUrl,labels"
_CHECKLIST = "Tasks"
_PAGE = 1000


class TrelloBoard(ColumnBoard):
    layout = Layout(VisibleStyle(), 16_384, 16_384, title_field="name", body_field="desc")
    reference = r"(?:https?://[^/\s]+/c/)?([a-z\d]{8,24})(?:[/?#]\S*)?"

    def __init__(self, setup: BoardSetup) -> None:
        super().__init__(setup)
        self._api = TrelloApi(setup)

    @property
    def _path(self) -> str:
        hint = "the id in the board's address; `plan-to-pr init --board URL` does that"
        return "/boards/" + self._api.repo(r"[A-Za-z\d]+", hint)

    @cached_property
    def _board(self) -> Json:
        return self._api.get(self._path, {"fields": "name"})

    def check(self) -> str:
        return self.described(f"Trello board {self._board['name']}")

    def survey(self) -> list[str]:
        query = {"filter": "open", "fields": "name,shortLink", "lists": "open"}
        return [
            f"{board['name']} (board.repo = {board['shortLink']}): "
            + ", ".join(column["name"] for column in board["lists"])
            for board in self._api.get("/members/me/boards", query)
        ]

    def all_columns(self) -> list[Column]:
        lists = self._api.get(f"{self._path}/lists", {"filter": "open"})
        return [Column(column["id"], column["name"]) for column in lists]

    def create_ticket(self, content: TicketContent) -> Link:
        card = {**self.layout.created(content), "idList": self.mapped["to do"].id, "pos": "bottom"}
        return self._item(self._api.call("POST", "/cards", card)).link

    def update_ticket(self, link: Link, content: TicketContent, changed: Changed) -> None:
        super().update_ticket(link, content, changed)
        if content.checklist:
            self._tick(link.key, content.checklist)
        if content.pull_url and content.pull_url.startswith("http"):
            path = f"/cards/{link.key}/attachments"
            if all(attached["url"] != content.pull_url for attached in self._api.get(path)):
                self._api.call("POST", path, {"url": content.pull_url, "name": "Pull request"})

    def item(self, key: str) -> Item:
        return self._item(self._api.get(f"/cards/{key}", {"fields": _CARD_FIELDS}))

    def recent(self, since: datetime) -> Iterable[Item]:
        # The whole board, since cards move between lists.
        return self._cards({"filter": "all", "since": f"{since:%Y-%m-%dT%H:%M:%SZ}"})

    def labelled(self, label: str) -> Iterable[Item]:
        return self._cards({"filter": "open"})

    def edit(self, item: Item, fields: Json) -> None:
        self._api.call("PUT", f"/cards/{item.link.key}", fields)

    def label(self, item: Item, names: list[str]) -> None:
        labels = self._api.get(f"{self._path}/labels", {"limit": _PAGE})
        known = {label["name"].casefold(): label for label in labels}
        for name in names:
            new = {"name": name, "color": "sky", "idBoard": self._board["id"]}
            label = known.get(name.casefold()) or self._api.call("POST", "/labels", new)
            try:
                self._api.call("POST", f"/cards/{item.link.key}/idLabels", {"value": label["id"]})
            except Declined as error:
                if "already on the card" not in error.message:
                    raise

    def move(self, item: Item, state: TicketState) -> None:
        column = self.mapped.get(state)
        if state == "dropped" or (state == "done" and not column):
            self.edit(item, {"closed": True})
        elif column and not item.closed and column.id != item.data["idList"]:
            self.edit(item, {"idList": column.id})

    def comments(self, key: str) -> Iterable[str]:
        actions = self._older_and_older(f"/cards/{key}/actions", {"filter": "commentCard"})
        return (action["data"]["text"] for action in actions)

    def comment(self, key: str, text: str) -> None:
        self._api.call("POST", f"/cards/{key}/actions/comments", {"text": text})

    def _tick(self, key: str, tasks: tuple[tuple[str, bool], ...]) -> None:
        """By task id, so that half a list is completed and people's own items stay."""
        path = f"/cards/{key}/checklists"
        ours = next((found for found in self._api.get(path) if found["name"] == _CHECKLIST), None)
        ours = ours or self._api.call("POST", path, {"name": _CHECKLIST})
        entries = {entry["name"].partition(" ")[0]: entry for entry in ours["checkItems"]}
        for name, done in tasks:
            entry = entries.get(name.partition(" ")[0])
            if entry is None:
                new = {"name": name, "checked": done, "pos": "bottom"}
                self._api.call("POST", f"/checklists/{ours['id']}/checkItems", new)
            elif done != (entry["state"] == "complete"):
                state = {"state": "complete" if done else "incomplete"}
                self._api.call("PUT", f"/cards/{key}/checkItem/{entry['id']}", state)

    def _cards(self, query: Query) -> Iterable[Item]:
        cards = self._older_and_older(f"{self._path}/cards", {**query, "fields": _CARD_FIELDS})
        return map(self._item, cards)

    def _older_and_older(self, path: str, query: Query) -> Iterator[Json]:
        query = {**query, "limit": _PAGE}
        while True:
            page = self._api.get(path, query)
            yield from page
            if len(page) < _PAGE:
                return
            query = {**query, "before": min(entry["id"] for entry in page)}

    def _item(self, card: Json) -> Item:
        done = self.mapped.get("done")
        return Item(
            link=Link(key=card["shortLink"], url=card["shortUrl"]),
            order=int(card["id"], 16),
            title=card["name"],
            body=card["desc"],
            closed=card["closed"] or (done is not None and card["idList"] == done.id),
            labels=tuple(label["name"] for label in card["labels"]),
            data=card,
        )
