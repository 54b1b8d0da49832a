"""One scripted OpenAI-compatible server on loopback, for every tool."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
# From a request's body to the assistant's message.
Script = Callable[[Json], Json]


def prompt_of(request: Json) -> str:
    contents = (message.get("content") or "" for message in request["messages"])
    return "\n".join(c if isinstance(c, str) else "".join(p["text"] for p in c) for c in contents)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.play(lambda request: {"content": ""})

    def play(self, script: Script, delay: float = 0) -> None:
        self.script, self.delay = script, delay
        self.prompt_sizes: list[int] = []


@contextmanager
def serving() -> Iterator[ModelServer]:
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        size = len(prompt_of(request))
        self.server.prompt_sizes.append(size)
        message = {"role": "assistant", **self.server.script(request)}
        time.sleep(self.server.delay)
        kind, body = _completion(request, message, size)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _completion(request: Json, message: Json, prompt_size: int) -> tuple[str, str]:
    """The content type and the body. A stream has the whole reply in one chunk."""
    read, written = prompt_size // 4, len(json.dumps(message)) // 4
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    answer = {"id": "scripted", "created": 0, "model": request["model"], "usage": usage}
    choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    if request.get("stream"):
        answer |= {"object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
        return "text/event-stream", f"data: {json.dumps(answer)}\n\ndata: [DONE]\n\n"
    answer |= {"object": "chat.completion", "choices": [{**choice, "message": message}]}
    return "application/json", json.dumps(answer)
