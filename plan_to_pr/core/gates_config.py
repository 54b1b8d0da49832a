"""[gates]: how hard each gate bites."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from plan_to_pr.core.config_types import Name, Section, Word, Words, lowered

Posture = Annotated[Literal["off", "warn", "block"], BeforeValidator(lowered)]


def version_key(version: str) -> tuple[int, ...] | None:
    """Sorts as versions do: 0.10 is after 0.9, and 1.0.0 is 1."""
    found = re.match(r"[vV]?(\d{1,9}(?:\.\d{1,9})*?)(?:\.0+)*(?!\.?\d)", version.strip())
    return tuple(map(int, found[1].split("."))) if found else None


def _version(text: str) -> str:
    if version_key(text) is None:
        raise ValueError('must be a version, such as "0.1.0"')
    return text


def _as_text(value: Any) -> str:
    """TOML reads a date or a version that has no quotes as something else."""
    return str(value).strip()


class _Entry(BaseModel):
    """One table of a list. It is no Section, since its keys are not settings of their own."""

    model_config = Section.model_config


class Exemption(_Entry):
    """A missing fact is no error here: such an exemption is reported, and does not apply."""

    gate: Name
    paths: Words = Field(default_factory=list)
    cause: Word = ""
    owner: Word = ""
    expires: Annotated[str, BeforeValidator(_as_text)] = ""


class DocsRule(_Entry):
    paths: Words = Field(min_length=1)
    docs: Words = Field(min_length=1)


class GatesConfig(Section):
    # Keys are checked against the registries, where postures are resolved.
    posture: dict[str, Posture] = Field(default_factory=dict)
    onboarded: Annotated[str, BeforeValidator(_as_text), AfterValidator(_version)] | None = None
    exemptions: list[Exemption] = Field(default_factory=list)
    required_docs: list[DocsRule] = Field(default_factory=list)
