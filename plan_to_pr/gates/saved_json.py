"""The JSON files that people edit beside their gates, read as people save them."""

import json
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.text import decode_saved
from plan_to_pr.core.validation import describe_invalid


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


AnyCase = BeforeValidator(_lowered)
Words = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Edited(BaseModel):
    """A null is a key left out. An unknown key is an error: a typo must not loosen a gate."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in known and key != "$schema":
                near = get_close_matches(key.lower(), known, n=1)
                advice = f"did you mean {near[0]}?" if near else f"use {', '.join(known)}"
                raise ValueError(f"unknown key {key!r}: {advice}")
        return {key: value for key, value in data.items() if value is not None}


Document = TypeVar("Document", bound=Edited)


def read_saved(path: Path, model: type[Document]) -> Document:
    try:
        data = json.loads(decode_saved(path.read_bytes()), object_pairs_hook=_without_repeats)
        return model.model_validate(data)
    except ValidationError as error:
        problem = describe_invalid(error)
    except (ValueError, RecursionError) as error:
        problem = f"it is not valid JSON: {error}"
    raise UsageError(
        f"{path} cannot be used: {problem.rstrip('.')}",
        "Mend that file, then run the same command again.",
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is given twice")
        found[key] = value
    return found
