"""A server that knows only the protocol's four requests, and can be made to fail."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        kind = self.path.rpartition("/")[2]
        self.server.requests.append((kind, body))
        self.server.authorization = self.headers["Authorization"]
        fault = self.server.faults.get(kind) or self.server.faults.get("all")
        answer = {
            "agents": {"id": 1},
            "runs": {"id": body.get("id"), "decision": "allow"},
            "calls": {"decision": "allow"},
            "close": {},
        }[kind]
        if fault == "hang":
            self.server.ended.wait()
        elif fault == "trickle":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            with suppress(OSError):
                while not self.server.ended.wait(0.05):
                    self.wfile.write(b" ")
        elif fault != "hang up":
            status, text = fault or (200, json.dumps(answer))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


class Minimal(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self.ended = [], {}, threading.Event()

    @property
    def kinds(self):
        return [kind for kind, _ in self.requests]

    def bodies(self, wanted):
        return [body for kind, body in self.requests if kind == wanted]


@contextmanager
def minimal_server():
    with Minimal() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()
