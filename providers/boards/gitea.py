"""Gitea's issues."""

from typing import ClassVar

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import TicketState
from plan_to_pr.core.services import BoardSetup

from ..services.api import Query
from ..services.gitea import GiteaApi
from ..services.hub_board import HubBoard
from ..services.items import Item, Layout
from ..services.sections import Style


class GiteaBoard(HubBoard):
    layout = Layout(Style(), title_limit=255, body_limit=200_000)
    only_issues: ClassVar[Query] = {"type": "issues"}

    def __init__(self, setup: BoardSetup) -> None:
        super().__init__(setup, GiteaApi(setup))

    def cannot_label(self, error: UsageError) -> None:
        """Gitea tells of the code only, and a team may have more rights over issues."""
        self.api.setup.warn(f"Unless a team allows it: {error.message}")

    def label_id(self, item: Item, name: str) -> str:
        return next(str(label["id"]) for label in item.data["labels"] if label["name"] == name)

    def closing(self, state: TicketState) -> dict[str, str]:
        return {"state": "closed"}
