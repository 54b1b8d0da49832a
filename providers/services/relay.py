"""The connection that a client library is given, so that our rules hold for its requests too."""

from typing import Any

import requests

from .answers import Answer
from .api import Api


class Relay(requests.Session):
    """It fixes the host, token and timeout. A failure raises our error before the library sees it.

    A library would send a create again, sleep unseen, and drop the headers that say how long.
    """

    def __init__(self, api: Api, library_root: str) -> None:
        super().__init__()
        self._api, self._library_root = api, library_root

    def request(self, method: Any, url: Any, *_: Any, **options: Any) -> requests.Response:
        api, method, path = self._api, method.upper(), url.removeprefix(self._library_root)
        passed = {name: options.get(name) for name in ("params", "data", "json")}
        headers = {**options["headers"], **api.headers}
        with api.reaching(f"{method} {path}"):
            response = api.http(method, api.root + path, headers=headers, **passed)
        data = api.accept(Answer.of(response), f"{method} {path}")
        # py-trello takes any other success for an error.
        response.status_code = 200
        response.json = lambda **_: data  # type: ignore[method-assign]
        return response
