"""What agents and a control plane say to each other.

Every request field is optional and unknown ones are ignored, so that any agent can join.
"""

from functools import partial
from typing import Annotated, Any, Literal, Self
from uuid import uuid4

from pydantic import (
    AfterValidator,
    AliasChoices,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from plan_to_pr.core.spend import CallRecord
from plan_to_pr.core.text import one_line, shorten

ID_PATTERN = r"^[A-Za-z0-9_-][A-Za-z0-9_.:@-]{0,127}$"
_MOST, _MOST_USD = 10**9, 10_000


def new_id() -> str:
    return uuid4().hex


def _tidy(text: str, limit: int) -> str:
    return shorten(one_line(text), limit)


def _utc_by_default(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return validate(f"{value}Z")


Label = Annotated[str, AfterValidator(partial(_tidy, limit=200))]
Moment = Annotated[AwareDatetime, WrapValidator(_utc_by_default)]
Tokens = Annotated[int, Field(ge=0, le=_MOST)]


class Message(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data


class Registration(Message):
    name: Label = Field(default="", description="Shown only. The token decides who the agent is.")
    version: Label = ""


class RunRequest(Message):
    id: str = Field(
        default_factory=new_id,
        pattern=ID_PATTERN,
        validation_alias=AliasChoices("id", "run_id"),
        description="Send the same id to ask again for the same run.",
    )
    agent_id: Label = Field(default="", description="What registration answered.")
    command: Label = ""
    repo: Label = ""
    plan: Label = ""
    action: Label = Field(default="", description="What the agent is about to do.")
    started_at: Moment | None = None


class CallReport(Message):
    id: str = Field(
        default_factory=new_id,
        pattern=ID_PATTERN,
        validation_alias=AliasChoices("id", "call_id"),
        description="A call is counted once for each id in a run.",
    )
    at: Moment | None = None
    model: Label = ""
    stage: Label = ""
    input_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    tokens_estimated: bool = False
    latency_ms: float | None = Field(default=None, ge=0, le=_MOST)
    cost_usd: float | None = Field(
        default=None, ge=0, le=_MOST_USD, description="Absent means unpriced, not free."
    )
    cost_estimated: bool = False

    @classmethod
    def of(cls, call: CallRecord) -> Self:
        """Figures only, never the reply. An absurd one is capped, so that it cannot end the run."""
        return cls(
            at=call.at,
            model=call.model,
            stage=call.key.stage,
            input_tokens=min(call.usage.input_tokens, _MOST),
            output_tokens=min(call.usage.output_tokens, _MOST),
            tokens_estimated=call.usage.estimated,
            latency_ms=min(round(call.seconds * 1000, 1), _MOST),
            cost_usd=call.usd and min(call.usd, _MOST_USD),
            cost_estimated=call.usd_estimated,
        )


class RunEnd(Message):
    outcome: Label = Field(default="", description="Such as done, failed, refused or interrupted.")
    exit_code: int | None = Field(default=None, ge=-(2**31), lt=2**31)
    at: Moment | None = None


class Registered(Message):
    id: str


class Allowed(Message):
    decision: Literal["allow"]


class RunAllowed(Allowed):
    id: str


class Denied(Message):
    decision: Literal["deny"]
    reason: str


class Closed(Message):
    pass
