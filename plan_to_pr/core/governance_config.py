"""[governance]: the control plane that this agent answers to."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from plan_to_pr.core.config_types import Section, Url, lowered

TOKEN_VARIABLE = "PLAN_TO_PR_GOVERNANCE_TOKEN"


class GovernanceConfig(Section):
    url: Url | None = None
    on_outage: Annotated[Literal["warn", "stop"], BeforeValidator(lowered)] = "warn"
