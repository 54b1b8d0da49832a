"""Every setting, with its default."""

import re
import shlex
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from plan_to_pr.core.paths import path_problem, tidy_path
from plan_to_pr.core.remote import web_address


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in re.split("[,;]", value) if item.strip()]
    return value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _repository_path(path: str) -> str:
    path = tidy_path(path).rstrip("/")
    if problem := path_problem(path):
        raise ValueError(f"{path} {problem}")
    return path


Name = Annotated[str, BeforeValidator(_lowered)]
Url = Annotated[str, AfterValidator(web_address)]
Word = Annotated[str, AfterValidator(str.strip)]
# Pydantic would read `false` as 0.
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Number = Annotated[float, BeforeValidator(_not_boolean)]
Posture = Annotated[Literal["off", "warn", "block"], BeforeValidator(_lowered)]
GateName = Literal["lost-code", "hooks", "lint", "test"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Price(Section):
    """US dollars per million tokens."""

    input: Number = Field(ge=0)
    output: Number = Field(ge=0)
    cached_input: Number | None = Field(default=None, ge=0)


class ModelConfig(Section):
    provider: Name = "gemini"
    name: Word | None = None
    fallbacks: Annotated[list[Word], BeforeValidator(_listed)] = []
    base_url: Url | None = None
    command: list[str] = []
    replay_file: str | None = None
    context_tokens: Whole | None = Field(default=None, ge=2048)
    max_output_tokens: Whole | None = Field(default=None, ge=256)
    thinking: Annotated[Literal["low", "medium", "high"] | None, BeforeValidator(_lowered)] = None
    timeout_seconds: Number = Field(default=600, gt=0, le=86_400)
    retries: Whole = Field(default=4, ge=0)
    price: Price | None = None

    @field_validator("command", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return shlex.split(value) if isinstance(value, str) else value


class ServiceConfig(Section):
    provider: Name = "auto"
    url: Url | None = None
    repo: Word | None = None


class ForgeConfig(ServiceConfig):
    push: bool = False


class ChecksConfig(Section):
    """None means detect it; an empty string means there is none."""

    setup: str | None = None
    test: str | None = None
    lint: str | None = None
    lock: str | None = None
    copy_ignored: Annotated[
        list[Annotated[str, AfterValidator(_repository_path)]], BeforeValidator(_listed)
    ] = []
    timeout_seconds: Number = Field(default=900, gt=0)


class BudgetConfig(Section):
    max_usd: Number = Field(default=2.0, ge=0)
    max_calls: Whole = Field(default=100, ge=0)


class GatesConfig(Section):
    posture: dict[GateName, Posture] = {}

    def posture_of(self, gate: GateName) -> Posture:
        return self.posture.get(gate, "block")


class Config(Section):
    base: Word | None = None
    commit_subject: str = "{title}"
    model: ModelConfig = ModelConfig()
    board: ServiceConfig = ServiceConfig()
    forge: ForgeConfig = ForgeConfig()
    checks: ChecksConfig = ChecksConfig()
    budget: BudgetConfig = BudgetConfig()
    gates: GatesConfig = GatesConfig()

    @field_validator("commit_subject")
    @classmethod
    def _known_fields(cls, template: str) -> str:
        if "{title}" not in template or "{" in re.sub(r"\{(title|task|ticket)\}", "", template):
            raise ValueError("must hold {title}, and may hold {task} and {ticket}")
        return template
