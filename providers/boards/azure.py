"""Azure Boards work items."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Link, TicketState
from plan_to_pr.core.services import BoardSetup, TicketContent

from ..services.api import Json, Page, Query, segment
from ..services.azure import AzureApi
from ..services.board import numbered_reference
from ..services.column_board import ColumnBoard
from ..services.items import Item, Layout
from ..services.sections import HtmlStyle
from ..services.states import Column

_MEANINGS: dict[str, TicketState] = {
    "Proposed": "to do",
    "InProgress": "in progress",
    "Resolved": "in review",
    "Completed": "done",
    "Removed": "dropped",
}
# What the Agile, Scrum, CMMI and Basic processes put on their boards.
_USUAL_TYPES = ("User Story", "Product Backlog Item", "Requirement", "Issue", "Task")
_FIELDS = ["System.Title", "System.Description", "System.State", "System.Tags"]
_COMMENTS_VERSION = {"api-version": "7.1-preview.4"}
_SELECT = "SELECT [System.Id] FROM WorkItems WHERE [System.TeamProject] = @project"
_BATCH = 200


class AzureBoard(ColumnBoard):
    layout = Layout(HtmlStyle(), 255, 100_000, "System.Title", "System.Description")

    def __init__(self, setup: BoardSetup) -> None:
        self._api = AzureApi(setup)
        super().__init__(setup, self._api)
        self._path = f"{self._api.project}/_apis/wit"
        self.reference = "(?:AB)?" + numbered_reference(self._api.project[1:], "_workitems/edit")

    @cached_property
    def _type(self) -> Json:
        listed = self._api.get(f"{self._path}/workitemtypes")["value"]
        types = {kind["name"].casefold(): kind for kind in listed if not kind.get("isDisabled")}
        for name in [self.config.item_type] if self.config.item_type else _USUAL_TYPES:
            if name.casefold() in types:
                return types[name.casefold()]
        raise UsageError(
            f"The project has no work item type {self.config.item_type or 'of a usual name'}.",
            f"Set board.item_type to one of: {', '.join(kind['name'] for kind in types.values())}.",
        )

    def check(self) -> str:
        # A dry run, which shows a token that only reads and a type with other required fields.
        self._create({"System.Title": "Check", "System.Description": "Check"}, validateOnly="true")
        return self.described(f"{self._type['name']} items of {self._api.name} on Azure DevOps")

    def all_columns(self) -> list[Column]:
        states = self._type["states"]
        return [Column(s["name"], s["name"], _MEANINGS.get(s["category"])) for s in states]

    def create_ticket(self, content: TicketContent) -> Link:
        return self._item(self._create(self.layout.created(content))).link

    def item(self, key: str) -> Item:
        return self._item(self._api.get(f"{self._path}/workitems/{key}"))

    def recent(self, since: datetime) -> Iterable[Item]:
        return self._where(f"[System.CreatedDate] >= '{since:%Y-%m-%d}'")

    def labelled(self, label: str) -> Iterable[Item]:
        quoted = label.replace("'", "''")
        return self._where(f"[System.Tags] CONTAINS '{quoted}'")

    def edit(self, item: Item, fields: dict[str, str]) -> None:
        self._api.call("PATCH", f"{self._path}/workitems/{item.link.key}", _patch(fields))

    def label(self, item: Item, names: list[str]) -> None:
        self.edit(item, {"System.Tags": "; ".join([*item.labels, *names])})

    def move(self, item: Item, state: TicketState) -> None:
        column = self.mapped.get(state) or (self.mapped.get("done") if state == "dropped" else None)
        if column and not item.closed and column.id != item.data["System.State"]:
            self.edit(item, {"System.State": column.id})

    def comments(self, key: str) -> Iterator[str]:
        path = f"{self._path}/workItems/{key}/comments"
        said = self._api.pages(path, _COMMENTS_VERSION, "comments", _continued)
        return (comment["text"] for comment in said)

    def comment(self, key: str, text: str) -> None:
        path = f"{self._path}/workItems/{key}/comments"
        self._api.call("POST", path, {"text": text}, _COMMENTS_VERSION)

    def _create(self, fields: dict[str, str], **query: str) -> Json:
        path = f"{self._path}/workitems/${segment(self._type['name'])}"
        return self._api.call("POST", path, _patch(fields), query)

    def _where(self, condition: str) -> Iterator[Item]:
        query = f"{_SELECT} AND {condition}"
        found = self._api.call("POST", f"{self._path}/wiql", {"query": query})["workItems"]
        for start in range(0, len(found), _BATCH):
            ids = [entry["id"] for entry in found[start : start + _BATCH]]
            body = {"ids": ids, "fields": _FIELDS, "errorPolicy": "omit"}
            batch = self._api.call("POST", f"{self._path}/workitemsbatch", body)["value"]
            yield from map(self._item, filter(None, batch))

    def _item(self, data: Json) -> Item:
        fields, number = data["fields"], data["id"]
        ended = [c.name for c in self.all_columns() if c.meaning in ("done", "dropped")]
        url = f"{self._api.root}{self._api.project}/_workitems/edit/{number}"
        return Item(
            link=Link(key=str(number), url=url),
            order=number,
            title=fields["System.Title"],
            body=fields.get("System.Description") or "",
            closed=fields["System.State"] in ended,
            labels=tuple(
                filter(None, map(str.strip, (fields.get("System.Tags") or "").split(";")))
            ),
            data=fields,
        )


def _continued(page: Page) -> Query | None:
    token = page.data.get("continuationToken")
    return {"continuationToken": token} if token else None


def _patch(fields: dict[str, str]) -> Json:
    return [{"op": "add", "path": f"/fields/{name}", "value": v} for name, v in fields.items()]
