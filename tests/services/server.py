"""A loopback server that can lose answers, and the base of every fake and of the Gitea proxy."""

import json
import re
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

# What can go wrong with a write, each in turn on successive tries.
FAULTS = ("rate limited, 503 before, answer lost", "502 after", "lands late")


@dataclass
class Call:
    method: str
    target: str
    headers: dict
    raw: bytes

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def query(self):
        return dict(parse_qsl(self.target.partition("?")[2]))

    @property
    def body(self):
        return json.loads(self.raw) if self.raw else None

    @property
    def writes(self):
        reads = ("/wiql", "/workitemsbatch", "/git-upload-pack")
        is_read = self.path.endswith(reads) or "validateOnly" in self.query
        return self.method != "GET" and not is_read


@dataclass
class Reply(Exception):
    """`data` is JSON data, or bytes to send as they are."""

    status: int
    data: object = None
    headers: dict = field(default_factory=dict)


def route(pattern):
    """As in `GET /issues/{}`; each `{}` becomes an argument."""

    def mark(function):
        expression = re.escape(pattern).replace(r"\{\}", "([^/]+)")
        function.routes = [*getattr(function, "routes", []), re.compile(expression)]
        return function

    return mark


class Server:
    def __init__(self):
        self.calls, self.exchanges, self.broken, self.crashes = [], [], {}, []
        # A function of a call: the name of a fault, a Reply to send instead, or None.
        self.sabotage = lambda call: None
        self._late, self._lock = [], threading.RLock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()
        assert not self.crashes

    def fail_each_write(self, faults):
        def sabotage(call):
            if not call.writes or "/git-" in call.path:
                return None
            write = (call.method, call.path, call.raw)
            fault = next(self.broken.setdefault(write, iter(faults.split(", "))), None)
            # What has no marker is looked for once, after a pause, so it cannot land later.
            marked = re.search(b"plan-to-pr:|Begin ptp", call.raw) or "abels" in call.path
            is_late = marked and (call.method, call.path[-7:]) != ("POST", "/labels")
            return "answer lost" if fault == "lands late" and not is_late else fault

        self.sabotage = sabotage

    def serve(self, call):
        """None drops the connection."""
        with self._lock:
            self.calls.append(call)
            fault = self.sabotage(call)
            if isinstance(fault, Reply):
                return fault
            if fault == "lands late":
                return self._late.append(call)
            if fault == "503 before":
                return Reply(503, b"<html>Service Unavailable</html>")
            if fault == "rate limited":
                return Reply(429, {"message": "Slow down"}, {"Retry-After": "0"})
            reply = self._answer(call)
            # Only after the client has looked for it once.
            while self._late:
                self._answer(self._late.pop())
            return {"answer lost": None, "502 after": Reply(502, b"Bad Gateway")}.get(fault, reply)

    def _answer(self, call):
        try:
            reply = self.handle(call)
        except Reply as refusal:
            reply = refusal
        except Exception as error:
            self.crashes.append((call.method, call.target, error))
            raise
        self.exchanges.append((call, reply))
        return reply

    def dispatch(self, call, path):
        for pattern, name in _routes(type(self)):
            if found := pattern.fullmatch(f"{call.method} {path}"):
                result = getattr(self, name)(call, *map(unquote, found.groups()))
                return result if isinstance(result, Reply) else Reply(200, result)
        return None


@cache
def _routes(kind):
    return [(p, name) for name in dir(kind) for p in getattr(getattr(kind, name), "routes", [])]


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.owner.serve(Call(self.command, self.path, headers, raw))
        if reply is None:
            return
        data = reply.data if isinstance(reply.data, bytes) else json.dumps(reply.data).encode()
        self.send_response(reply.status)
        fixed = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in {**fixed, **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass
