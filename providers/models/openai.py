"""Any OpenAI-compatible chat endpoint: OpenAI, OpenRouter, Ollama, llama.cpp, vLLM."""

import re
from functools import cached_property
from typing import Any

import httpx2
from pydantic import BaseModel, Field, ValidationError

from plan_to_pr.core.errors import (
    PlanToPrError,
    PromptTooLong,
    QuotaExhausted,
    Transient,
    UsageError,
)
from plan_to_pr.core.providers import CUT_OFF, Billing, ModelReply, ModelRequest, ModelSetup
from plan_to_pr.core.remote import host_of
from plan_to_pr.core.spend import Usage

from . import http_errors
from .http_client import ModelClient
from .http_errors import brief

_PUBLIC_URL = "https://api.openai.com/v1"
# Ollama has a 4k window unless told otherwise, and cuts longer prompts without a word.
_OLLAMA_PORT, _OLLAMA_WINDOW, _USUAL_WINDOW = ":11434", 4096, 32_768
# What a server may refuse, and how its refusal reads.
_OPTIONAL = {
    "max_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "response_format": r"response_format|json_schema",
}
_OVERFLOW = re.compile(r"context[_ ](length|size|window)|exceed_context|maximum context", re.I)


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: int | None = Field(default=None, ge=0)


class _Counts(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0)
    completion_tokens: int | None = Field(default=None, ge=0)
    prompt_tokens_details: _Details | None = None
    cost: float | None = Field(default=None, ge=0)


class _Completion(BaseModel):
    model: str | None = None
    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | None = None


class _Refused(Exception):
    def __init__(self, status: int, error: Any, wait: float | None) -> None:
        self.status, self.error, self.wait = status, error, wait


class OpenAIModel:
    enforces_schema = True

    def __init__(self, setup: ModelSetup) -> None:
        self._config = config = setup.config
        url = config.base_url or http_errors.url_from("OPENAI_BASE_URL", setup.environment)
        # Servers' own manuals often give the whole endpoint.
        self._url = (url or _PUBLIC_URL).removesuffix("/chat/completions")
        routed = host_of(self._url) == "openrouter.ai"
        self._variable = "OPENROUTER_API_KEY" if routed else "OPENAI_API_KEY"
        self._key = http_errors.usable_key(
            self._variable, setup.environment.get(self._variable, "")
        )
        if not self._key and (routed or self._url == _PUBLIC_URL):
            raise UsageError(
                f"{self._variable} is not set.",
                "Export it or put it in .env. For a local server, set model.base_url.",
            )
        window = _OLLAMA_WINDOW if _OLLAMA_PORT in self._url else _USUAL_WINDOW
        self.context_tokens = config.context_tokens or window
        self.billing: Billing | None = Billing(api_url=self._url)
        self._refused: set[str] = set()
        self.name = config.name or self._only_model()

    def complete(self, request: ModelRequest) -> ModelReply:
        while True:
            body = self._body(request)
            try:
                return self._reply(self._send("POST", "/chat/completions", body))
            except _Refused as refused:
                if not self._learn_from(refused, body):
                    raise self._explain(refused, self.name) from None

    def check(self) -> str:
        available = self._available()
        # llama.cpp serves its one model under any name.
        if len(available) > 1 and not {self.name, f"{self.name}:latest"} & set(available):
            raise http_errors.unknown_model(self._url, f"has no model {self.name}", available)
        return f"{self._url} answers, and lists {brief(', '.join(available[:5])) or 'no model'}"

    def _body(self, request: ModelRequest) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        body: dict[str, Any] = {
            "model": self.name,
            "messages": [{"role": "user", "content": request.prompt}],
            limit: request.max_output_tokens,
            "temperature": request.temperature,
        }
        if request.schema:
            schema = {"name": request.key.stage, "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self._config.thinking:
            body["reasoning_effort"] = self._config.thinking
        return {key: value for key, value in body.items() if key not in self._refused}

    def _learn_from(self, refused: _Refused, body: dict[str, Any]) -> bool:
        """A request refused for an optional field cost nothing, and is sent again without it."""
        said = str(refused.error)
        if refused.status not in (400, 422) or _OVERFLOW.search(said):
            return False
        blamed = {key for key, sign in _OPTIONAL.items() if key in body and re.search(sign, said)}
        self._refused |= blamed
        return bool(blamed)

    def _reply(self, answer: Any) -> ModelReply:
        try:
            completion = _Completion.model_validate(answer)
        except ValidationError:
            raise Transient(f"The answer from {self._url} is not a chat completion.") from None
        choice, counts = completion.choices[0], completion.usage or _Counts()
        incomplete = None
        reason = (choice.finish_reason or "stop").lower()
        if reason == "length":
            incomplete = CUT_OFF
        elif reason not in ("stop", "eos", "end_turn"):
            incomplete = f"it did not stop normally (finish reason {brief(reason)})"
        usage = None
        if counts.prompt_tokens and counts.completion_tokens is not None:
            cached = (counts.prompt_tokens_details or _Details()).cached_tokens or 0
            usage = Usage(
                input_tokens=counts.prompt_tokens,
                cached_tokens=min(cached, counts.prompt_tokens),
                output_tokens=counts.completion_tokens,
            )
        text = choice.message.text()
        return ModelReply(text, completion.model or self.name, usage, incomplete, counts.cost)

    @cached_property
    def _client(self) -> httpx2.Client:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        timeout = self._config.timeout_seconds
        patience = httpx2.Timeout(timeout, connect=min(timeout, 15))
        return ModelClient(self._url, headers=headers, timeout=patience)

    def _send(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            response = self._client.request(method, self._url + path, json=body)
        except httpx2.HTTPError as error:
            raise http_errors.unreachable(self._url, error, self._config.timeout_seconds) from None
        try:
            answer = response.json()
        except (ValueError, RecursionError):
            answer = None
        problem = answer.get("error") if isinstance(answer, dict) else None
        if response.is_success and not problem:
            return answer
        status = response.status_code
        # OpenRouter can put an error inside a 200.
        if response.is_success:
            code = problem.get("code") if isinstance(problem, dict) else None
            status = code if isinstance(code, int) else 502
        wait = http_errors.retry_after(response.headers)
        raise _Refused(status, problem or answer or response.text, wait)

    def _explain(self, refused: _Refused, model: str | None = None) -> PlanToPrError:
        error, status = refused.error, refused.status
        details = error if isinstance(error, dict) else {}
        said = f"{self._url} answered {status}: {brief(details.get('message', error))}."
        spent = re.search(r"insufficient_quota|per[- ]day", str(error), re.IGNORECASE)
        if status == 402 or (status == 429 and spent):
            return QuotaExhausted(said)
        if status in http_errors.PASSING_STATUSES:
            return Transient(said, refused.wait)
        if status in (401, 403):
            return UsageError(said, f"Check {self._variable}, then run `plan-to-pr doctor`.")
        if _OVERFLOW.search(str(error)):
            window = f" Its window is {details['n_ctx']} tokens." if "n_ctx" in details else ""
            return PromptTooLong(said + window)
        if model and (status == 404 or "not a valid model" in said):
            return http_errors.unknown_model(self._url, f"has no model {model}", self._available())
        return UsageError(said, "Check the [model] settings; base_url usually ends in /v1.")

    def _available(self) -> list[str]:
        try:
            answer = self._send("GET", "/models")
        except _Refused as refused:
            raise self._explain(refused) from None
        listed = answer.get("data") if isinstance(answer, dict) else None
        return [str(item.get("id")) for item in listed or [] if isinstance(item, dict)]

    def _only_model(self) -> str:
        available = self._available()
        if len(available) != 1:
            raise http_errors.unknown_model(self._url, "needs a model.name", available)
        return available[0]
