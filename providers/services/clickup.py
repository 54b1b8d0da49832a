"""ClickUp, over plain HTTP."""

from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .api import Api


class ClickUpApi(Api):
    scopes = "access to the list in board.repo"

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        self.root = setup.server.removesuffix("/api/v2") + "/api/v2"
        self.headers = {"Authorization": self.token.value}
