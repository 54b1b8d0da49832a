"""A ticket or PR as a service returned it."""

import re
from dataclasses import dataclass
from typing import Any

import pydantic

from plan_to_pr.core.records import Link
from plan_to_pr.core.services import Changed, Content, PullContent

from .sections import Style, fit


@pydantic.dataclasses.dataclass(frozen=True, config=pydantic.ConfigDict(strict=True))
class Item:
    link: Link
    # Lower is older.
    order: int
    title: str
    body: str
    closed: bool
    labels: tuple[str, ...]
    data: Any

    def __post_init__(self) -> None:
        # The key is stored, and becomes part of addresses and of branch names.
        if not re.fullmatch(r"\w[\w-]{0,99}", self.link.key, re.ASCII):
            raise ValueError(f"{self.link.key!r} is no key")

    def has_label(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.labels)

    def lacking(self, names: list[str]) -> list[str]:
        unique = {name.casefold(): name for name in names}
        return [name for name in unique.values() if not self.has_label(name)]


@dataclass(frozen=True)
class Layout:
    """A service's markup, size limits and field names."""

    style: Style
    title_limit: int
    body_limit: int
    title_field: str = "title"
    body_field: str = "body"

    def created(self, content: Content, prefix: str = "") -> dict[str, str]:
        template = content.template if isinstance(content, PullContent) else ""
        below = fit(template, self.body_limit // 3)
        return {
            self.title_field: self._title(prefix + content.title),
            self.body_field: self.style.merge(below, content.marker, content.body, self.body_limit),
        }

    def edits(
        self, item: Item, content: Content, changed: Changed, prefix: str = ""
    ) -> dict[str, str]:
        """Only the fields that have to change."""
        fields = {}
        if changed.title:
            fields[self.title_field] = self._title(prefix + content.title)
        body = self.style.merge(
            item.body, content.marker, content.body, self.body_limit, changed.previous_body
        )
        if body.split() != item.body.split():
            fields[self.body_field] = body
        return fields

    def _title(self, title: str) -> str:
        # Services count bytes or UTF-16 units, and bytes are never fewer.
        if len(raw := title.encode()) <= self.title_limit:
            return title
        return raw[: self.title_limit - len("…".encode())].decode(errors="ignore").rstrip() + "…"


def draft_prefix(title: str) -> str:
    """Where a title's start makes a PR a draft, a new title has to keep it."""
    found = re.match(r"(?i)(?:(?:wip|draft):|\[(?:wip|draft)\]|\(draft\))\s*", title)
    return found[0] if found else ""
