"""Serve the replies in a calls.jsonl, with no model."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from plan_to_pr.core.errors import UsageError, WorkFailed
from plan_to_pr.core.providers import Billing, ModelReply, ModelRequest, ModelSetup
from plan_to_pr.core.spend import CallKey
from plan_to_pr.core.text import count, decode_saved
from plan_to_pr.core.validation import describe_invalid


class _Recorded(BaseModel):
    key: CallKey
    reply: str
    incomplete: str | None = None


class ReplayModel:
    name = "replay"
    enforces_schema = False
    billing: Billing | None = None

    def __init__(self, setup: ModelSetup) -> None:
        self.context_tokens = setup.config.context_tokens or 128_000
        self._path = setup.root / Path(setup.config.replay_file or "").expanduser()
        if not self._path.is_file():
            raise UsageError(
                f"model.replay_file ({setup.config.replay_file or 'not set'}) names no file.",
                "Point it at a plan's calls.jsonl.",
            )
        self._recorded = []
        lines = decode_saved(self._path.read_bytes()).split("\n")
        for number, line in enumerate(lines, start=1):
            try:
                self._recorded += [_Recorded.model_validate_json(line)] if line.strip() else []
            except ValidationError as error:
                # A kill can tear a journal's last line.
                if number == len(lines) > 1 and error.errors()[0]["type"] == "json_invalid":
                    break
                raise UsageError(
                    f"{self._path}, line {number}: {describe_invalid(error)}.",
                    "Correct or delete that line.",
                ) from None

    def complete(self, request: ModelRequest) -> ModelReply:
        wanted = request.key
        step = {"stage", "ticket", "task", "call"}
        found = [
            recorded
            for recorded in self._recorded
            if recorded.key.model_dump(include=step) == wanted.model_dump(include=step)
        ]
        if not found:
            about = " ".join(filter(None, (wanted.stage, wanted.task or wanted.ticket)))
            raise WorkFailed(
                f"{self._path.name} has no reply for {about}, call {wanted.call}.",
                "Set model.provider to a live model to go beyond the recording.",
            )
        best = max(
            found, key=lambda r: (r.key.content == wanted.content, r.key.attempt == wanted.attempt)
        )
        return ModelReply(best.reply, self.name, incomplete=best.incomplete)

    def check(self) -> str:
        return f"{self._path} holds {count(len(self._recorded), 'recorded call')}"
