"""The README and the pages under docs/, parsed."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
SHELL_LANGUAGES = ("sh", "bash", "shell", "console")
_NOT_RUN = re.compile(r"<!-- not run: (\w.+) -->\s*")


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    # From `<!-- not run: REASON -->` right above it.
    why_not_run: str | None

    @property
    def script(self):
        """A console block also holds output."""
        if self.language == "console":
            return "\n".join(re.findall(r"(?m)^\$ (.*)", self.text))
        return self.text


@dataclass(frozen=True)
class Page:
    path: Path

    @cached_property
    def tokens(self):
        return MarkdownIt("commonmark").enable("table").parse(self.path.read_text())

    def blocks(self, *languages):
        for above, token in zip([None, *self.tokens], self.tokens, strict=False):
            if token.type == "fence" and token.info in languages:
                reason = _NOT_RUN.fullmatch(above.content if above else "")
                yield Block(token.info, token.content, reason and reason[1])

    def inline(self, *kinds):
        return [c for token in self.tokens for c in token.children or () if c.type in kinds]

    def links(self):
        return [c.attrs.get("href") or c.attrs["src"] for c in self.inline("link_open", "image")]

    def anchors(self):
        """As GitHub makes them."""
        pairs = zip(self.tokens, self.tokens[1:], strict=False)
        titles = (inside.content for token, inside in pairs if token.type == "heading_open")
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


README = Page(ROOT / "README.md")
PAGES = [README, *map(Page, sorted((ROOT / "docs").glob("*.md")))]


def name_of(page):
    return page.path.name
