"""The [follow_up] settings."""

from pydantic import Field

from plan_to_pr.core.config_types import Section, Whole, Words


class FollowUpConfig(Section):
    max_ci_repairs: Whole = Field(default=2, ge=0)
    ignore_authors: Words = Field(default_factory=list)

    def ignores(self, author: str) -> bool:
        return author.casefold() in {
            name.removeprefix("@").casefold() for name in self.ignore_authors
        }
