"""Ask, parse, and ask again with the reason."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel

from plan_to_pr.context.packing import fit_bytes
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.progress import Progress
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.spend import CallKey, Stage
from plan_to_pr.core.text import shorten
from plan_to_pr.llm.caller import Caller
from plan_to_pr.llm.json_reply import portable_schema
from plan_to_pr.llm.prompts import Refusal

Parsed = TypeVar("Parsed")

_TEMPERATURES = (0.4, 0.2, 0.0)
_LONGEST_REASON = 3000
_LONGEST_SECRET = 100_000


@dataclass
class Conversation:
    """Numbers its calls, so that a rerun walks through the same stored replies."""

    caller: Caller
    progress: Progress
    content: str
    attempt: int = 1
    ticket: str | None = None
    task: str | None = None
    _calls: int = field(default=0, init=False)

    def ask(
        self,
        stage: Stage,
        write_prompt: Callable[[Refusal | None], str],
        parse: Callable[[str], Parsed],
        shape: type[BaseModel] | None = None,
        tries: int = len(_TEMPERATURES),
    ) -> Parsed:
        """`parse` refuses a reply by raising `UnusableReply`."""
        schema = portable_schema(shape) if shape and self.caller.enforces_schema else None
        refusal = None
        for temperature in _TEMPERATURES[:tries]:
            if refusal:
                # The first line is often only the heading of a list.
                cause = shorten(" ".join(refusal.reason.split("\n")[:2]).replace(": - ", ": "), 160)
                self.progress.step(self.ticket or stage, f"asking again: {cause}")
            stored = self.caller.call(self._key(stage), write_prompt(refusal), temperature, schema)
            try:
                if stored.incomplete:
                    raise UnusableReply(f"The reply was not used: {stored.incomplete}.")
                return parse(stored.reply)
            except UnusableReply as error:
                refusal = Refusal(
                    _opening_of(error.message, _LONGEST_REASON),
                    _opening_of(stored.reply, self.caller.prompt_bytes // 8),
                )
        last = refusal.reason if refusal else ""
        raise UnusableReply(
            f"The model gave no usable reply in {tries} tries. The last one: {last}"
        )

    def _key(self, stage: Stage) -> CallKey:
        self._calls += 1
        return CallKey(
            stage=stage,
            ticket=self.ticket,
            task=self.task,
            content=self.content,
            attempt=self.attempt,
            call=self._calls,
        )


def _opening_of(text: str, room: int) -> str:
    """More than fits is redacted, since half a key is not recognised."""
    return fit_bytes(redact(text[: room + _LONGEST_SECRET]), room)
