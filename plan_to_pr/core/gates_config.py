"""[gates]: how hard each gate bites."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from plan_to_pr.core.config_types import Section, lowered

Posture = Annotated[Literal["off", "warn", "block"], BeforeValidator(lowered)]
GateName = Literal["lost-code", "hooks", "lint", "test"]


class GatesConfig(Section):
    posture: dict[GateName, Posture] = Field(default_factory=dict)

    def posture_of(self, gate: GateName) -> Posture:
        return self.posture.get(gate, "block")
