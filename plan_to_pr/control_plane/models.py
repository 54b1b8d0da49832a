"""What operators send and see. The console and the operator API share these."""

import re
from datetime import date, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from plan_to_pr.core.text import one_line

Role = Literal["operator", "agent"]
AgentState = Literal["quarantined", "stopped", "over budget", "running", "idle"]
Item = TypeVar("Item")


def _name(text: str) -> str:
    text = text.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,63}", text):
        raise ValueError("must be up to 64 letters, digits, dots, dashes or underscores")
    return text


def _reason(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return one_line(text)


def _typed_amount(value: Any) -> Any:
    return (value.strip().removeprefix("$") or None) if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_name)]
Limit = Annotated[Annotated[float, Field(ge=0, le=10**9)] | None, BeforeValidator(_typed_amount)]


class Order(BaseModel):
    # A misspelt key must not silently lift a budget.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Reasoned(Order):
    reason: Annotated[str, Field(max_length=500), AfterValidator(_reason)]


class Budget(Order):
    """Null or absent means no limit."""

    daily_usd: Limit = None
    monthly_usd: Limit = None


class TokenRequest(Order):
    role: Role
    name: Name


class Token(BaseModel):
    id: str
    role: Role
    name: str
    created_at: datetime
    revoked_at: datetime | None = None


class NewToken(Token):
    token: str = Field(description="Shown this once. Only its hash is stored.")


class Totals(BaseModel):
    calls: int = 0
    unpriced_calls: int = 0
    estimated_calls: int = 0
    tokens: int = 0
    cost_usd: float = 0


class Day(Totals):
    day: date


class Agent(BaseModel):
    name: str
    software: str
    state: AgentState
    refusal: str | None = Field(description="What its next request would be told.")
    quarantine_reason: str | None
    last_seen_at: datetime | None
    running: int
    budget: Budget
    today: Totals
    month: Totals


class Fleet(BaseModel):
    stop_reason: str | None
    today: Totals
    month: Totals
    days: list[Day]
    agents: list[Agent]


class AgentDetail(Agent):
    days: list[Day]


class Run(Totals):
    id: str
    agent: str
    command: str
    repo: str
    plan: str
    state: str = Field(description="running, lost, or the outcome that the agent gave.")
    refusal: str | None
    exit_code: int | None
    started_at: datetime
    last_seen_at: datetime
    closed_at: datetime | None


class Call(BaseModel):
    id: str
    at: datetime
    model: str
    stage: str
    input_tokens: int | None
    output_tokens: int | None
    tokens_estimated: bool
    latency_ms: float | None
    cost_usd: float | None
    cost_estimated: bool


class AuditEntry(BaseModel):
    number: int
    at: datetime
    actor: str
    action: str
    agent: str
    run: str
    detail: str


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="Pass it as `cursor` for the next page.")
