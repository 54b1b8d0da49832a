"""GitHub Issues."""

from typing import ClassVar

from plan_to_pr.core.records import TicketState
from plan_to_pr.core.services import BoardSetup

from ..services.api import Query, segment
from ..services.github import GitHubApi
from ..services.hub_board import HubBoard
from ..services.items import Item, Layout
from ..services.sections import Style


class GitHubBoard(HubBoard):
    layout = Layout(Style(), title_limit=256, body_limit=65_536)
    only_issues: ClassVar[Query] = {}

    def __init__(self, setup: BoardSetup) -> None:
        super().__init__(setup, GitHubApi(setup))

    def label_id(self, item: Item, name: str) -> str:
        return segment(name)

    def closing(self, state: TicketState) -> dict[str, str]:
        return {
            "state": "closed",
            "state_reason": "completed" if state == "done" else "not_planned",
        }
