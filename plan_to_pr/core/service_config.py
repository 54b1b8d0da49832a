"""The [board] and [forge] settings."""

import re

from pydantic import Field, field_validator

from plan_to_pr.core.config_types import Name, Number, Section, Url, Whole, Word, Words
from plan_to_pr.core.records import TicketState

DEFAULT_BRANCH = "plan-to-pr/{plan}/{ticket}-{slug}"


class ServiceConfig(Section):
    provider: Name = "auto"
    url: Url | None = None
    repo: Word | None = None
    labels: Words = Field(default_factory=list)
    timeout_seconds: Whole = Field(default=30, gt=0, le=3600)
    retries: Whole = Field(default=3, ge=0)
    pause_seconds: Number = Field(default=2, ge=0, le=60)


class StateNames(Section):
    """A label, list or status for each state. None picks one; an empty string means none."""

    to_do: str | None = None
    in_progress: str | None = None
    in_review: str | None = None
    failed: str | None = None
    done: str | None = None

    def name_for(self, state: TicketState) -> str | None:
        name: str | None = self.model_dump().get(state.replace(" ", "_"))
        return name and name.strip()


class BoardConfig(ServiceConfig):
    states: StateNames = StateNames()
    item_type: Word | None = None


class ForgeConfig(ServiceConfig):
    push: bool = False
    draft: bool = True
    reviewers: Words = Field(default_factory=list)
    branch: Word = DEFAULT_BRANCH

    @field_validator("reviewers")
    @classmethod
    def _without_at_signs(cls, names: list[str]) -> list[str]:
        return [name.removeprefix("@") for name in names]

    @field_validator("branch")
    @classmethod
    def _one_branch_a_ticket(cls, template: str) -> str:
        sample = re.sub(r"\{(plan|ticket|key|slug)\}", "x", template)
        if "{" in sample or "}" in sample:
            raise ValueError("may hold only {plan}, {ticket}, {key} and {slug}")
        if "{key}" not in template and not ("{plan}" in template and "{ticket}" in template):
            raise ValueError("must hold {key}, or both {plan} and {ticket}")
        word = r"\w[\w+-]*(?:\.[\w+-]+)*(?<!\.lock)"
        if not re.fullmatch(rf"{word}(?:/{word})*", sample):
            raise ValueError("must make a git branch name, such as feature/{key}-{slug}")
        return template
