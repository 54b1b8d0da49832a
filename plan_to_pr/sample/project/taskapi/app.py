"""The HTTP endpoints, as a WSGI application."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from wsgiref.simple_server import make_server

from taskapi.storage import TaskStore


@dataclass(frozen=True)
class Response:
    status: int
    body: str
    headers: dict[str, str] = field(default_factory=dict)


def json_response(status: int, data: object) -> Response:
    return Response(status, json.dumps(data), {"Content-Type": "application/json"})


class App:
    def __init__(self, store: TaskStore) -> None:
        self.store = store

    def handle(self, method: str, path: str, body: bytes = b"") -> Response:
        if (method, path) == ("GET", "/tasks"):
            return json_response(200, [asdict(task) for task in self.store.all()])
        if (method, path) == ("POST", "/tasks"):
            return self._add(body)
        found = re.fullmatch(r"/tasks/(\d{1,9})/complete", path)
        if method == "POST" and found and self.store.complete(int(found[1])):
            return json_response(200, {"completed": True})
        return json_response(404, {"error": "not found"})

    def _add(self, body: bytes) -> Response:
        try:
            title = json.loads(body)["title"].strip()
        except (ValueError, KeyError, TypeError, AttributeError):
            return json_response(400, {"error": "a title is required"})
        return json_response(201, asdict(self.store.add(title)))

    def __call__(self, environ: dict, start_response: Callable) -> list[bytes]:
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        response = self.handle(environ["REQUEST_METHOD"], environ["PATH_INFO"], body)
        status = HTTPStatus(response.status)
        start_response(f"{status.value} {status.phrase}", list(response.headers.items()))
        return [response.body.encode()]


if __name__ == "__main__":
    make_server("127.0.0.1", 8000, App(TaskStore("tasks.db"))).serve_forever()
