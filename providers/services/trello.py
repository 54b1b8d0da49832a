"""Trello, through py-trello."""

from trello import TrelloClient

from plan_to_pr.core.errors import PlanToPrError, UsageError
from plan_to_pr.core.service_access import variable_token
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .answers import Answer
from .api import Api, Headers, Json, Query
from .relay import Relay


class TrelloApi(Api):
    scopes = "the scopes read and write, and belongs to TRELLO_API_KEY"
    usual_wait = 10.0

    def __init__(self, setup: ServiceSetup[ServiceConfig]) -> None:
        super().__init__(setup)
        if not (key := variable_token("TRELLO_API_KEY", setup.environment)):
            raise UsageError(
                "The board is Trello, and TRELLO_API_KEY is not set.",
                "Set it in the environment or a .env. docs/providers.md says where to get one.",
            )
        self.root = setup.server.removesuffix("/1") + "/1"
        credentials = f'oauth_consumer_key="{key.value}", oauth_token="{self.token.value}"'
        self.headers = {"Authorization": f"OAuth {credentials}"}
        # Given as `token`, it stays out of the URL.
        relay = Relay(self, "https://api.trello.com/1")
        self.client = TrelloClient(key.value, token=self.token.value, http_service=relay)

    def fetch(self, method: str, path: str, body: Json, query: Query) -> tuple[Json, Headers]:
        return self.client.fetch_json(path, method, query_params=dict(query), post_args=body), {}

    def failure(self, answer: Answer, request: str) -> PlanToPrError:
        if answer.status == 400 and answer.text.strip() == "invalid id":
            answer = Answer(404, answer.headers, answer.text)
        return super().failure(answer, request)
