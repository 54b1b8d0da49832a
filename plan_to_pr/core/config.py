"""Every setting, with its default."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from plan_to_pr.core.batch_config import BatchConfig, LeaseConfig
from plan_to_pr.core.checks_config import ChecksConfig
from plan_to_pr.core.config_types import (
    Command,
    Name,
    Number,
    Section,
    Url,
    Whole,
    Word,
    Words,
    lowered,
)
from plan_to_pr.core.follow_up_config import FollowUpConfig
from plan_to_pr.core.gates_config import GatesConfig
from plan_to_pr.core.governance_config import GovernanceConfig
from plan_to_pr.core.service_config import BoardConfig, ForgeConfig
from plan_to_pr.core.spend import Spend


class Price(Section):
    """US dollars per million tokens."""

    input: Number = Field(ge=0)
    output: Number = Field(ge=0)
    cached_input: Number | None = Field(default=None, ge=0)


class ModelConfig(Section):
    provider: Name = "gemini"
    name: Word | None = None
    fallbacks: Words = Field(default_factory=list)
    base_url: Url | None = None
    command: Command = Field(default_factory=list)
    replay_file: str | None = None
    context_tokens: Whole | None = Field(default=None, ge=2048)
    max_output_tokens: Whole | None = Field(default=None, ge=256)
    thinking: Annotated[Literal["low", "medium", "high"] | None, BeforeValidator(lowered)] = None
    timeout_seconds: Number = Field(default=600, gt=0, le=86_400)
    retries: Whole = Field(default=4, ge=0)
    price: Price | None = None


class BudgetConfig(Section):
    max_usd: Number = Field(default=2.0, ge=0)
    max_calls: Whole = Field(default=100, ge=0)

    def calls_left(self, spend: Spend) -> int:
        return max(0, self.max_calls - spend.calls)


class Config(Section):
    base: Word | None = None
    commit_subject: str = "{title}"
    model: ModelConfig = ModelConfig()
    board: BoardConfig = BoardConfig()
    forge: ForgeConfig = ForgeConfig()
    checks: ChecksConfig = ChecksConfig()
    budget: BudgetConfig = BudgetConfig()
    follow_up: FollowUpConfig = FollowUpConfig()
    gates: GatesConfig = GatesConfig()
    governance: GovernanceConfig = GovernanceConfig()
    batch: BatchConfig = BatchConfig()
    lease: LeaseConfig = LeaseConfig()

    @field_validator("commit_subject")
    @classmethod
    def _known_fields(cls, template: str) -> str:
        if "{title}" not in template or "{" in re.sub(r"\{(title|task|ticket)\}", "", template):
            raise ValueError("must hold {title}, and may hold {task} and {ticket}")
        return template
