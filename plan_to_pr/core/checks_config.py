"""[checks]: the repository's own commands, and what they may reach."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from plan_to_pr.core.config_types import (
    Command,
    Number,
    RepoPath,
    RepoPaths,
    Section,
    Whole,
    Words,
    lowered,
)

# The variables in which our models, boards, forges and control plane keep their keys.
_OUR_KEYS = re.compile(
    r"(?i)PLAN_TO_PR_.*|(?:GEMINI|GOOGLE|OPENAI|GITHUB|GH|GITLAB|GITEA|FORGEJO|TRELLO|CLICKUP"
    r"|AZURE_DEVOPS)_(?:\w+_)?(?:KEY|TOKEN|SECRET|PAT)|SYSTEM_ACCESSTOKEN|CI_JOB_TOKEN"
)


def is_our_key(variable: str) -> bool:
    return _OUR_KEYS.fullmatch(variable) is not None


class SubProject(Section):
    """One [[checks.projects]] table. Its commands run in its folder."""

    path: RepoPath
    setup: str | None = None
    test: str | None = None
    lint: str | None = None
    lock: str | None = None


class ChecksConfig(Section):
    """For a command, None means detect it, and an empty string that there is none."""

    setup: str | None = None
    test: str | None = None
    lint: str | None = None
    lock: str | None = None
    projects: list[SubProject] = Field(default_factory=list)
    copy_ignored: RepoPaths = Field(default_factory=list)
    timeout_seconds: Number = Field(default=900, gt=0)
    env: Words = Field(default_factory=list)
    network: bool = False
    parallel: bool = False
    sandbox: Annotated[Literal["auto", "bubblewrap", "off"], BeforeValidator(lowered)] = "auto"
    wrapper: Command = Field(default_factory=list)
    coverage_report: RepoPath | None = None
    max_review_lines: Whole = Field(default=400, gt=0)

    @field_validator("projects", mode="before")
    @classmethod
    def _empty_is_none(cls, value: Any) -> Any:
        return value or []

    @field_validator("env")
    @classmethod
    def _names_only(cls, names: list[str]) -> list[str]:
        for name in names:
            if not re.fullmatch(r"[A-Za-z_]\w*", name):
                raise ValueError("takes names only; put the values in the environment or .env")
            if is_our_key(name):
                raise ValueError(f"cannot pass {name}: model-written code never gets our keys")
        return names
