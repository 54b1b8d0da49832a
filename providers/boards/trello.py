"""Trello cards, with a real checklist and the PR as an attachment."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property

from trello import Board, Card

from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import BoardSetup, Changed, Declined, TicketContent

from ..services.api import Json, Page, Query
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
        self._api = TrelloApi(setup)
        super().__init__(setup, self._api)

    @cached_property
    def _board(self) -> Board:
        hint = "the id in the board's address; `plan-to-pr init --board URL` does that"
        path = "/boards/" + self._api.repo(r"[A-Za-z\d]+", hint)
        found = self._api.get(path, {"fields": "name,memberships"})
        roles = {m["idMember"]: m["memberType"] for m in found.get("memberships") or []}
        if "observer" in roles.values():
            account = self._api.get("/members/me", {"fields": "id"})["id"]
            if roles.get(account) == "observer":
                raise self._api.read_only(f"the board {found['name']}")
        return Board(self._api.client, found["id"], name=found["name"])

    def check(self) -> str:
        return self.described(f"Trello board {self._board.name}")

    def survey(self) -> list[str]:
        query = {"filter": "open", "fields": "name,shortLink", "lists": "open"}
        return [
            f"{board['name']} (board.repo = {board['shortLink']}): "
            + ", ".join(column["name"] for column in board["lists"])
            for board in self._api.get("/members/me/boards", query)
        ]

    def all_columns(self) -> list[Column]:
        return [Column(column.id, column.name) for column in self._board.open_lists()]

    def create_ticket(self, content: TicketContent) -> Link:
        card = {**self.layout.created(content), "idList": self.mapped["to do"].id, "pos": "bottom"}
        return self._item(self._api.call("POST", "/cards", card)).link

    def update_ticket(self, link: Link, content: TicketContent, changed: Changed) -> None:
        super().update_ticket(link, content, changed)
        if content.checklist:
            self._tick(link.key, content.checklist)
        if content.pull_url and content.pull_url.startswith("http"):
            attached = self._api.pages(f"/cards/{link.key}/attachments")
            if all(each["url"] != content.pull_url for each in attached):
                self._card(link.key).attach("Pull request", url=content.pull_url)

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
        known = {label.name.casefold(): label for label in self._board.get_labels(limit=_PAGE)}
        for name in names:
            label = known.get(name.casefold()) or self._board.add_label(name, "sky")
            try:
                self._card(item.link.key).add_label(label)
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
        self._card(key).comment(text)

    def _tick(self, key: str, tasks: tuple[tuple[str, bool], ...]) -> None:
        """By task id, so that half a list is completed and people's own items stay."""
        path = f"/cards/{key}/checklists"
        ours = next((found for found in self._api.pages(path) if found["name"] == _CHECKLIST), None)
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
        path = f"/boards/{self._board.id}/cards"
        return map(self._item, self._older_and_older(path, {**query, "fields": _CARD_FIELDS}))

    def _older_and_older(self, path: str, query: Query) -> Iterator[Json]:
        return self._api.pages(path, {**query, "limit": _PAGE}, following=_older)

    def _card(self, key: str) -> Card:
        return Card(self._board, key)

    def _item(self, card: Json) -> Item:
        done = self.mapped.get("done")
        return Item(
            link=Link(key=card["shortLink"], url=card["shortUrl"]),
            order=int(card["id"], 16),
            title=card["name"],
            body=card["desc"] or "",
            closed=card["closed"] or (done is not None and card["idList"] == done.id),
            labels=tuple(label["name"] for label in card["labels"]),
            data=card,
        )


def _older(page: Page) -> Query | None:
    is_full = len(page.items) >= _PAGE
    return {"before": min(entry["id"] for entry in page.items)} if is_full else None
