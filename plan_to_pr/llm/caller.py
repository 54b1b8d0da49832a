"""One model call: the journal first, then the budget, retries and fallback models."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import tenacity

from plan_to_pr.core.config import Config
from plan_to_pr.core.disk import require_writable
from plan_to_pr.core.errors import PromptTooLong, QuotaExhausted, Transient, TryLater, UsageError
from plan_to_pr.core.limits import MAX_REPLY_BYTES, REPLY_TOO_LONG
from plan_to_pr.core.oversight import NoOversight, Oversight
from plan_to_pr.core.process import pause
from plan_to_pr.core.progress import Progress
from plan_to_pr.core.providers import CUT_OFF, Model, ModelReply, ModelRequest
from plan_to_pr.core.secrets import redact_credentials
from plan_to_pr.core.spend import CallKey, CallRecord, Usage
from plan_to_pr.core.text import well_formed
from plan_to_pr.llm.budget import Budget, Quote
from plan_to_pr.llm.pricing import ASSUMED_PRICE, cost_of, estimate_tokens
from plan_to_pr.state.ledger import Ledger

_LONGEST_WAIT_SECONDS = 300
# A larger window is not filled: more text costs more and rarely helps.
_LARGEST_PROMPT_TOKENS = 60_000
_BACKOFF = tenacity.wait_exponential_jitter(initial=1, max=60)


class Caller:
    def __init__(
        self,
        models: Sequence[Model],
        config: Config,
        ledger: Ledger,
        progress: Progress,
        oversight: Oversight | None = None,
    ) -> None:
        self.budget = Budget(config.budget, ledger.execution.spend)
        self.enforces_schema = models[0].enforces_schema
        window = models[0].context_tokens
        self._output_tokens = config.model.max_output_tokens or min(window // 3, 32_768)
        if self._output_tokens >= window:
            raise UsageError(
                f"model.max_output_tokens leaves no room for a prompt in a window of {window:,}.",
                "Lower it, or raise model.context_tokens.",
            )
        # Three bytes a token is on the safe side for code.
        self.prompt_bytes = 3 * min(window - self._output_tokens, _LARGEST_PROMPT_TOKENS)
        self._models = models
        self._config = config.model
        self._ledger = ledger
        self._progress = progress
        self._oversight = oversight or NoOversight()
        self._exhausted: dict[str, QuotaExhausted] = {}

    def call(
        self, key: CallKey, prompt: str, temperature: float, schema: dict[str, Any] | None
    ) -> CallRecord:
        if stored := self._ledger.journal.find(key):
            return stored
        self._require_fit(prompt)
        request = ModelRequest(key, prompt, self._output_tokens, temperature, schema)
        for index, model in enumerate(self._models):
            try:
                if model.name not in self._exhausted:
                    return self._buy(model, request)
            except QuotaExhausted as error:
                self._exhausted[model.name] = error
                if index + 1 < len(self._models):
                    following = self._models[index + 1].name
                    self._progress.warn(f"{error.message} Going on with {following}.")
        raise self._all_exhausted()

    def _buy(self, model: Model, request: ModelRequest) -> CallRecord:
        subject = request.key.ticket or request.key.stage
        # A reply that cannot be stored would have to be bought again.
        require_writable(self._ledger.folder.path)
        with self.budget.reserve(self._quote(model, request)) as granted:
            asked = replace(request, max_output_tokens=granted)
            reply, seconds = self._retrying(subject)(self._ask_once, model, asked)
            record = self._record(model, request, reply, seconds)
            starved = granted < request.max_output_tokens and CUT_OFF in (reply.incomplete or "")
            if starved:
                # It is paid for, but is no try of the model's: a rerun must not find it.
                record.key = request.key.model_copy(update={"call": 0})
            try:
                self._oversight.note(record)
            finally:
                self._ledger.store_call(record)
        self._oversight.report(record)
        if starved:
            raise self.budget.out_of_money("the last reply was cut off where the money ended")
        if estimate_tokens(request.prompt) > max(2000, 2 * record.usage.input_tokens):
            self._progress.warn(
                "The server counted far fewer tokens than were sent, so it may be cutting prompts. "
                "Set model.context_tokens to the window that it really has."
            )
        execution = self._ledger.execution
        owner = execution.tickets[request.key.ticket] if request.key.ticket else execution
        self._progress.spent(subject, owner.spend)
        return record

    def _ask_once(self, model: Model, request: ModelRequest) -> tuple[ModelReply, float]:
        self._oversight.check("model call")
        started = time.monotonic()
        return model.complete(request), time.monotonic() - started

    def _quote(self, model: Model, request: ModelRequest) -> Quote:
        # Twice the estimate, since only the service can count the prompt's tokens.
        sent = 2 * estimate_tokens(request.prompt + json.dumps(request.schema))
        most, price = request.max_output_tokens, self._config.price
        prompt = cost_of(Usage(input_tokens=sent), model, price)
        whole = cost_of(Usage(input_tokens=sent, output_tokens=most), model, price)
        if whole.assumed:
            self._progress.warn(
                f"No price is known for {model.name}, so ${ASSUMED_PRICE.input:g} in and "
                f"${ASSUMED_PRICE.output:g} out per million tokens are assumed. Set model.price."
            )
        return Quote(prompt.usd or 0, ((whole.usd or 0) - (prompt.usd or 0)) / most, most)

    def _retrying(self, subject: str) -> tenacity.Retrying:
        def error_of(state: tenacity.RetryCallState) -> Any:
            return state.outcome.exception() if state.outcome else None

        def announce(state: tenacity.RetryCallState) -> None:
            activity = f"{error_of(state).message} Trying again"
            self._progress.step(subject, activity, wait_seconds=state.upcoming_sleep)

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(_worth_waiting_for),
            stop=tenacity.stop_after_attempt(self._config.retries + 1),
            wait=lambda state: error_of(state).wait_seconds or _BACKOFF(state),
            before_sleep=announce,
            sleep=pause,
            reraise=True,
        )

    def _record(
        self, model: Model, request: ModelRequest, reply: ModelReply, seconds: float
    ) -> CallRecord:
        text, incomplete = well_formed(reply.text), reply.incomplete
        usage = reply.usage or Usage(
            input_tokens=estimate_tokens(request.prompt),
            output_tokens=estimate_tokens(text),
            estimated=True,
        )
        if len(text.encode()) > MAX_REPLY_BYTES:
            text, incomplete = text[:2000], REPLY_TOO_LONG
        cost = cost_of(usage, model, self._config.price, reply.model)
        stated = reply.usd is not None and not self._config.price
        return CallRecord(
            number=0,
            at=datetime.now(UTC),
            key=request.key,
            model=well_formed(reply.model),
            seconds=round(seconds, 3),
            usage=usage,
            usd=reply.usd if stated else cost.usd,
            usd_estimated=not stated and bool(cost.usd) and (cost.assumed or usage.estimated),
            incomplete=incomplete,
            reply=redact_credentials(text),
        )

    def _require_fit(self, prompt: str) -> None:
        window = self._models[0].context_tokens
        if (tokens := estimate_tokens(prompt)) > window - self._output_tokens:
            raise PromptTooLong(
                f"The prompt needs about {tokens:,} tokens before any more files are shown, and "
                f"the model's window is {window:,}, with {self._output_tokens:,} for the reply."
            )

    def _all_exhausted(self) -> TryLater:
        errors = list(self._exhausted.values())
        resets = [error.resets_at for error in errors if error.resets_at]
        when = "later"
        message = " ".join(error.message for error in errors)
        if resets:
            when = "then"
            message += f" It resets at {min(resets).astimezone():%H:%M %Z on %a %d %b}, local time."
        return TryLater(
            message,
            f"Run the same command again {when}, or list other models in model.fallbacks. "
            "Nothing is lost.",
        )


def _worth_waiting_for(error: BaseException) -> bool:
    return isinstance(error, Transient) and (error.wait_seconds or 0) <= _LONGEST_WAIT_SECONDS
