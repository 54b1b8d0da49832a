"""The kinds of value that settings hold, read as leniently as people write them."""

import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, field_validator

from plan_to_pr.core.paths import path_problem, tidy_path
from plan_to_pr.core.remote import web_address
from plan_to_pr.core.validation import usable_text


def lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def listed(value: Any) -> Any:
    if isinstance(value, str):
        return [item.strip() for item in re.split("[,;]", value) if item.strip()]
    return value


def _split(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _repository_path(path: str) -> str:
    path = tidy_path(path).rstrip("/")
    if problem := path_problem(path):
        raise ValueError(f"{path} {problem}")
    return path


Name = Annotated[str, BeforeValidator(lowered)]
Url = Annotated[str, AfterValidator(web_address)]
Word = Annotated[str, AfterValidator(str.strip)]
# Pydantic would read `false` as 0.
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Number = Annotated[float, BeforeValidator(_not_boolean)]
Words = Annotated[list[Word], BeforeValidator(listed)]
Command = Annotated[list[str], BeforeValidator(_split)]
RepoPath = Annotated[str, AfterValidator(_repository_path)]
RepoPaths = Annotated[list[RepoPath], BeforeValidator(listed)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    _usable = field_validator("*", mode="before")(usable_text)
