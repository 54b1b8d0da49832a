"""[checks]: the repository's own commands."""

from pydantic import Field

from plan_to_pr.core.config_types import Number, RepoPaths, Section


class ChecksConfig(Section):
    """None means detect it; an empty string means there is none."""

    setup: str | None = None
    test: str | None = None
    lint: str | None = None
    lock: str | None = None
    copy_ignored: RepoPaths = Field(default_factory=list)
    timeout_seconds: Number = Field(default=900, gt=0)
