"""What model calls used and cost."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from plan_to_pr.core.text import count

Stage = Literal["plan", "revise", "discover", "code", "repair", "follow-up"]


class Usage(BaseModel):
    """Input includes cached tokens, and output includes thinking."""

    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False


class CallKey(BaseModel, frozen=True):
    """Names a stored reply. The prompt is left out, since it differs from run to run."""

    stage: Stage
    ticket: str | None = None
    task: str | None = None
    content: str = ""
    attempt: int = 1
    call: int = 1


class CallRecord(BaseModel):
    """One line of calls.jsonl."""

    version: Literal[1] = 1
    number: int
    at: datetime
    key: CallKey
    model: str
    seconds: float
    usage: Usage
    usd: float | None
    usd_estimated: bool = False
    incomplete: str | None = None
    reply: str


class Spend(BaseModel):
    calls: int = 0
    unpriced_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    tokens_estimated: bool = False
    usd: float = 0
    usd_estimated: bool = False
    models: list[str] = []

    def add(self, call: CallRecord) -> None:
        self.calls += 1
        self.unpriced_calls += call.usd is None
        self.input_tokens += call.usage.input_tokens
        self.output_tokens += call.usage.output_tokens
        self.tokens_estimated |= call.usage.estimated
        self.usd = round(self.usd + (call.usd or 0), 8)
        self.usd_estimated |= call.usd_estimated
        if call.model not in self.models:
            self.models.append(call.model)

    def cost(self) -> str:
        if self.calls and self.unpriced_calls == self.calls:
            return "no price"
        text = f"${self.usd:.4f}" if 0 < self.usd < 0.1 else f"${self.usd:.2f}"
        if self.usd_estimated:
            text += " (estimated)"
        if self.unpriced_calls:
            text += f" + {count(self.unpriced_calls, 'unpriced call')}"
        return text

    def describe(self) -> str:
        label = " (estimated)" if self.tokens_estimated else ""
        tokens = f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out{label}"
        return f"{count(self.calls, 'model call')}, {tokens}, {self.cost()}"
