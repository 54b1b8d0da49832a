"""Trello, through py-trello."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import requests
from trello import ResourceUnavailable, TrelloClient

from plan_to_pr.core.errors import PlanToPrError, UsageError
from plan_to_pr.core.service_access import variable_token
from plan_to_pr.core.service_config import ServiceConfig
from plan_to_pr.core.services import ServiceSetup

from .api import Answer, Api, Json, Query


@dataclass
class _Transport:
    """The library fixes the host, sets no timeout, and would put the token in the URL."""

    api: Api
    path: str
    answer: Answer | None = None

    def request(self, method: str, _url: str, **options: Any) -> requests.Response:
        headers = {**options["headers"], **self.api.headers}
        url = self.api.root + self.path
        response = self.api.http(
            method, url, params=options["params"], data=options["data"], headers=headers
        )
        self.answer = Answer.of(response)
        return response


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
        self._key = key.value
        self.root = setup.server.removesuffix("/1") + "/1"
        credentials = f'oauth_consumer_key="{key.value}", oauth_token="{self.token.value}"'
        self.headers = {"Authorization": f"OAuth {credentials}"}

    def send(self, method: str, path: str, body: Json, query: Query) -> Answer:
        transport = _Transport(self, path)
        client = TrelloClient(self._key, token=self.token.value, http_service=transport)
        with suppress(ResourceUnavailable, requests.JSONDecodeError):
            client.fetch_json(path, method, query_params=dict(query), post_args=body)
        assert transport.answer
        return transport.answer

    def failure(self, answer: Answer, request: str) -> PlanToPrError:
        if answer.status == 400 and answer.text.strip() == "invalid id":
            answer = Answer(404, answer.headers, answer.text)
        return super().failure(answer, request)
