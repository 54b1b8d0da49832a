"""Loopback servers that speak the Gemini and the OpenAI wire formats, for the real clients."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "loopback-" + "key-0123456789"
# In place of an answer: say nothing until the server closes, or close the connection.
HANG, DROP = object(), object()


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.owner.answer(Request(self.path, headers, json.loads(raw or "{}")))
        if answer is HANG:
            self.server.owner.closing.wait()
        elif answer is not DROP:
            body = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
            with suppress(ConnectionError):
                self.send_response(answer.status)
                for name, value in {"Content-Type": "application/json", **answer.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(body.encode())))
                self.end_headers()
                self.wfile.write(body.encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


class _Server:
    def __init__(self):
        self.calls, self._script = [], []
        self.closing, self._lock = threading.Event(), threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def will(self, *answers):
        """Served in order, and the last one repeats. A function is given the request."""
        self._script = list(answers)

    def _scripted(self, request):
        with self._lock:
            self.calls.append(request)
            answer = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        return answer(request) if callable(answer) else answer


def _text(reply):
    return json.dumps(reply) if isinstance(reply, dict) else reply


class GeminiServer(_Server):
    models = ("gemini-3.8-flash", "gemini-3.5-flash-lite", "gemini-helium", "gemini-flash-latest")

    def answer(self, request):
        if request.headers.get("x-goog-api-key") != KEY:
            reason = {"@type": "google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
            return self.error(400, "API key not valid.", reason)
        if re.fullmatch(r"/v1(beta)?/models(\?.*)?", request.path):
            return self._listing(second_page="pageToken" in request.path)
        found = re.fullmatch(r"/(v1|v1beta)/models/(.+):generateContent", request.path)
        if (
            not found
            or found[2] not in self.models
            or (found[1], found[2][-6:]) == ("v1", "latest")
        ):
            return self.error(404, "The model is not found.")
        return self._scripted(request)

    def _listing(self, second_page):
        def model(name, method="generateContent"):
            return {"name": f"models/{name}", "supportedGenerationMethods": [method]}

        if second_page:
            return Answer({"models": [*map(model, self.models[1:]), model("embedder", "embed")]})
        return Answer({"models": [model(self.models[0])], "nextPageToken": "more"})

    @staticmethod
    def says(reply, finish="STOP", candidate=None, **fields):
        parts = [] if reply is None else [{"text": _text(reply)}]
        first = {"content": {"role": "model", "parts": parts}, "finishReason": finish}
        usage = {
            "promptTokenCount": 3000,
            "cachedContentTokenCount": 1000,
            "candidatesTokenCount": 200,
            "thoughtsTokenCount": 300,
        }
        return Answer({"candidates": [first | (candidate or {})], "usageMetadata": usage, **fields})

    @staticmethod
    def error(status, message, *details):
        return Answer({"error": {"code": status, "message": message, "details": details}}, status)

    @classmethod
    def over_quota(cls, *periods, delay="0.01s", message="Quota exceeded."):
        ids = [{"quotaId": f"GenerateRequestsPer{p}PerProjectPerModel-FreeTier"} for p in periods]
        failure = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": ids}
        retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}
        return cls.error(429, message, failure, retry)


class OpenAIServer(_Server):
    models = ("local-model",)

    def answer(self, request):
        if request.path == "/v1/models":
            return Answer({"data": [{"id": name} for name in self.models]})
        if request.path != "/v1/chat/completions":
            return Answer("404 page not found", 404)
        if request.body["model"] not in self.models:
            return self.error(404, "The model does not exist.")
        return self._scripted(request)

    @staticmethod
    def says(reply, finish="stop", **fields):
        choice = {"message": {"content": _text(reply)}, "finish_reason": finish}
        usage = {"prompt_tokens": 3000, "completion_tokens": 500}
        return Answer({"choices": [choice], "usage": usage, **fields})

    @staticmethod
    def error(status, message, headers=None, **fields):
        return Answer({"error": {"message": message, **fields}}, status, headers or {})
