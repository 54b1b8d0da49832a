"""The JSON files that people edit beside their gates, read as people save them."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    field_validator,
    model_validator,
)

from plan_to_pr.core.config_types import lowered
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.saved import load_json, read_text
from plan_to_pr.core.validation import describe_invalid, respelled, usable_text

AnyCase = BeforeValidator(lowered)
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Words = Annotated[tuple[str, ...], OneOrMore]


class Edited(BaseModel):
    """A null is a key left out. An unknown key is an error: a typo must not loosen a gate."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)
    _usable = field_validator("*", mode="before")(usable_text)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        fields = respelled(data, known)
        for key in fields:
            if key not in known and key != "$schema":
                near = get_close_matches(key.lower(), known, n=1)
                advice = f"did you mean {near[0]}?" if near else f"use {', '.join(known)}"
                raise ValueError(f"unknown key {key!r}: {advice}")
        return {key: value for key, value in fields.items() if value is not None}


Document = TypeVar("Document", bound=Edited)


def read_saved(path: Path, model: type[Document]) -> Document:
    try:
        return model.model_validate(load_json(read_text(path)))
    except ValidationError as error:
        problem = describe_invalid(error)
    except ValueError as error:
        problem = f"it is not valid JSON: {error}"
    raise UsageError(
        f"{path} cannot be used: {problem.rstrip('.')}",
        "Mend that file, then run the same command again.",
    )
