"""What is the same on every forge. An adapter supplies the single requests."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from plan_to_pr.core.records import Link
from plan_to_pr.core.services import (
    Changed,
    Declined,
    Forge,
    ForgeSetup,
    Missing,
    PullContent,
    ReviewComment,
    Reviews,
)

from .api import Api
from .items import Item, Layout, draft_prefix
from .odd_answers import expect_odd_answers


class RemoteForge(ABC):
    layout: Layout

    def __init__(self, setup: ForgeSetup, api: Api) -> None:
        self.config = setup.config
        self.warn = setup.warn
        expect_odd_answers(self, api, Forge, Reviews)

    def find_pull(self, content: PullContent) -> Link | None:
        pulls = list(self.from_branch(content))
        return min(pulls, key=lambda item: (item.closed, -item.order)).link if pulls else None

    def update_pull(self, link: Link, content: PullContent, changed: Changed) -> None:
        item = self.item(link.key)
        if item.closed:
            return
        if fields := self.layout.edits(item, content, changed, draft_prefix(item.title)):
            self.edit(link, fields)
        if not changed.first:
            return
        if labels := item.lacking(self.config.labels):
            self.label(item, labels)
        for name in self.config.reviewers:
            try:
                self.request_review(item, name)
            except (Declined, Missing) as error:
                self.warn(f"{name} (forge.reviewers) was not asked to review. {error.message}")

    def review_comments(self, link: Link) -> list[ReviewComment]:
        item = self.item(link.key)
        said = [comment for comment in self.comments(item) if comment.body.strip()]
        writers = {name for name in {c.author for c in said} if name and self.can_write(item, name)}
        marker_in = self.layout.style.marker_in
        return [replace(c, can_write=c.author in writers, marker=marker_in(c.body)) for c in said]

    @abstractmethod
    def item(self, key: str) -> Item: ...

    @abstractmethod
    def from_branch(self, content: PullContent) -> Iterable[Item]:
        """In any state, and never from a fork's branch of the same name."""

    @abstractmethod
    def edit(self, link: Link, fields: dict[str, str]) -> None: ...

    @abstractmethod
    def label(self, item: Item, names: list[str]) -> None: ...

    @abstractmethod
    def request_review(self, item: Item, name: str) -> None: ...

    @abstractmethod
    def comments(self, item: Item) -> Iterable[ReviewComment]:
        """`can_write` and `marker` are filled in afterwards."""

    @abstractmethod
    def can_write(self, item: Item, author: str) -> bool: ...
