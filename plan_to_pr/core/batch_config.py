"""[batch] and [lease]: the limits of unattended work."""

from pydantic import Field

from plan_to_pr.core.config_types import Number, Section, Whole, Word


class BatchConfig(Section):
    label: Word | None = None
    max_total_usd: Number = Field(default=10.0, ge=0)
    max_total_calls: Whole = Field(default=500, ge=0)
    max_open_prs: Whole = Field(default=50, ge=0)
    park_after: Whole = Field(default=3, ge=1)


class LeaseConfig(Section):
    seconds: Number = Field(default=600, ge=1, le=86_400)
    as_branch: bool = False
