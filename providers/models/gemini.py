"""Gemini, through google-genai."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import httpx2
from google import genai
from google.genai import errors, types

from plan_to_pr.core.errors import (
    PlanToPrError,
    PromptTooLong,
    QuotaExhausted,
    Transient,
    UsageError,
)
from plan_to_pr.core.providers import CUT_OFF, Billing, ModelReply, ModelRequest, ModelSetup
from plan_to_pr.core.spend import Usage

from . import http_errors
from .http_client import ModelClient
from .http_errors import brief

DEFAULT_MODEL = "gemini-3.8-flash"
_KEY_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_STOPPED = {
    "MAX_TOKENS": CUT_OFF,
    "CONTINUATION": "it was cut off at the service's output limit; write less",
    "RECITATION": "it repeated published text; put that part in other words",
}


class GeminiModel:
    enforces_schema = True
    billing: Billing | None = Billing(provider_id="google")

    def __init__(self, setup: ModelSetup) -> None:
        self._config = setup.config
        self.name = (setup.config.name or DEFAULT_MODEL).removeprefix("models/")
        if not re.fullmatch(r"\w[\w.-]*", self.name):
            raise UsageError(
                f"{self.name!r} is not a Gemini model's name.",
                f"Set model.name to one such as {DEFAULT_MODEL}.",
            )
        self.context_tokens = setup.config.context_tokens or 1_048_576
        self._variable = next((v for v in _KEY_VARIABLES if setup.environment.get(v)), "")
        if not self._variable:
            raise UsageError(
                "GEMINI_API_KEY is not set.",
                "Get a key at https://aistudio.google.com/apikey and export it, or put it in .env. "
                "For another model, set model.provider.",
            )
        self._key = http_errors.usable_key(self._variable, setup.environment[self._variable])
        self._url = setup.config.base_url or http_errors.url_from(
            "GOOGLE_GEMINI_BASE_URL", setup.environment
        )
        self._opened: genai.Client | None = None
        self._opening = threading.Lock()
        # The SDK only warns of a finish reason that it does not know; `_reply` refuses it.
        warnings.filterwarnings("ignore", ".* is not a valid FinishReason")

    def complete(self, request: ModelRequest) -> ModelReply:
        # No temperature: current models deprecate or ignore it.
        config = types.GenerateContentConfig(
            max_output_tokens=request.max_output_tokens,
            # Left on, the SDK would send further billed requests past the budget check.
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        if request.schema:
            config.response_mime_type = "application/json"
            config.response_json_schema = request.schema
        if self._config.thinking:
            level = types.ThinkingLevel(self._config.thinking.upper())
            config.thinking_config = types.ThinkingConfig(thinking_level=level)
        with self._translated_errors():
            response = self._client.models.generate_content(
                model=self.name, contents=request.prompt, config=config
            )
        return self._reply(response)

    def check(self) -> str:
        available = self._available()
        if self.name not in available:
            raise http_errors.unknown_model("Gemini", f"has no model {self.name}", available)
        return f"{self._variable} is accepted, and {self.name} is available"

    @property
    def _client(self) -> genai.Client:
        # One only: a second thread's client would be collected, and closed, in mid-request.
        with self._opening:
            self._opened = self._opened or self._open()
            return self._opened

    def _open(self) -> genai.Client:
        needs_beta = re.search(r"-(latest|preview|exp)\b", self.name)
        options = types.HttpOptions(
            base_url=self._url,
            api_version="v1beta" if needs_beta else None,
            timeout=round(self._config.timeout_seconds * 1000),
            httpx_client=ModelClient(self._url),
        )
        return genai.Client(api_key=self._key, vertexai=False, http_options=options)

    def _available(self) -> list[str]:
        with self._translated_errors(listing=True):
            return [
                (model.name or "").removeprefix("models/")
                for model in self._client.models.list()
                if "generateContent" in (model.supported_actions or ["generateContent"])
            ]

    def _reply(self, response: types.GenerateContentResponse) -> ModelReply:
        candidate = response.candidates[0] if response.candidates else None
        parts = (candidate.content.parts or []) if candidate and candidate.content else []
        text = "".join(part.text or "" for part in parts if not part.thought)
        reason = candidate.finish_reason.value if candidate and candidate.finish_reason else None
        blocked = response.prompt_feedback.block_reason if response.prompt_feedback else None
        if blocked:
            incomplete = f"Gemini blocked the prompt ({blocked.value})"
        elif reason != "STOP":
            incomplete = _STOPPED.get(reason or "", "it did not stop normally")
            incomplete += f" (finish reason {reason})"
        else:
            incomplete = None
        return ModelReply(text, response.model_version or self.name, _usage(response), incomplete)

    @contextmanager
    def _translated_errors(self, listing: bool = False) -> Iterator[None]:
        try:
            yield
        except errors.APIError as error:
            if error.code == 404 and not listing:
                problem = f"has no model {self.name}; it may be retired"
                raise http_errors.unknown_model("Gemini", problem, self._available()) from None
            raise self._explain(error) from None
        except httpx2.HTTPError as error:
            raise http_errors.unreachable("Gemini", error, self._config.timeout_seconds) from None
        except (ValueError, TypeError, AttributeError, RecursionError):
            # What the SDK raises on a body that is not JSON, or has another shape.
            raise Transient("Gemini's answer was not readable.") from None

    def _explain(self, error: errors.APIError) -> PlanToPrError:
        said = f"Gemini answered {error.code}: {brief(error.message or error.status)}."
        if error.code == 429:
            return self._rate_limit(error)
        if error.code in http_errors.PASSING_STATUSES:
            return Transient(said)
        if error.code in (401, 403) or re.search(r"API[ _]KEY", str(error.details), re.IGNORECASE):
            return UsageError(said, f"Check {self._variable}, then run `plan-to-pr doctor`.")
        if "token count" in str(error.message):
            return PromptTooLong(said)
        return UsageError(said, "Check the [model] settings, then run `plan-to-pr doctor`.")

    def _rate_limit(self, error: errors.APIError) -> PlanToPrError:
        body = error.details.get("error") if isinstance(error.details, dict) else None
        listed = body.get("details") if isinstance(body, dict) else None
        details: list[dict[str, Any]] = [d for d in listed or [] if isinstance(d, dict)]
        if re.search(r"limit: 0\b(?!\.\d)", str(error.message)):
            return QuotaExhausted(f"This key has no quota for {self.name}.")
        # A short delay is suggested even when only tomorrow will do.
        if any("PerDay" in str(detail.get("violations")) for detail in details):
            return QuotaExhausted(f"The daily quota for {self.name} is used up.", _next_reset())
        delays = (http_errors.seconds(str(detail.get("retryDelay"))) for detail in details)
        wait = next(filter(None, delays), None) or http_errors.retry_after(error.response.headers)
        return Transient(f"Gemini's rate limit for {self.name} is reached.", wait)


def _usage(response: types.GenerateContentResponse) -> Usage | None:
    counts = response.usage_metadata
    if counts is None or not counts.prompt_token_count:
        return None
    return Usage(
        input_tokens=counts.prompt_token_count,
        cached_tokens=min(counts.cached_content_token_count or 0, counts.prompt_token_count),
        output_tokens=(counts.candidates_token_count or 0) + (counts.thoughts_token_count or 0),
    )


def _next_reset() -> datetime:
    pacific = ZoneInfo("America/Los_Angeles")
    return datetime.combine(datetime.now(pacific).date() + timedelta(days=1), time(), pacific)
