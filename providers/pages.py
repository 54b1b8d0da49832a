"""Markdown files in the plan's folder, standing in for a service's tickets or PRs."""

from dataclasses import dataclass
from pathlib import Path

from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.markdown import inline, with_our_section
from plan_to_pr.core.records import Link
from plan_to_pr.core.text import decode_saved


@dataclass(frozen=True)
class Pages:
    plan_folder: Path
    kind: str

    def find(self, ticket_id: str) -> Link | None:
        link = self._link(ticket_id)
        return link if (self.plan_folder / link.url).exists() else None

    def write(self, ticket_id: str, marker: str, title: str, status: str, body: str) -> Link:
        link = self._link(ticket_id)
        path = self.plan_folder / link.url
        page = decode_saved(path.read_bytes()) if path.exists() else ""
        ours = f"# {inline(title)}\n\n{status}\n\n{body}"
        if (updated := with_our_section(page, marker, ours)) != page:
            write_atomically(path, updated)
        return link

    def _link(self, ticket_id: str) -> Link:
        # Relative to the plan's folder, so that it holds in every clone.
        return Link(key=ticket_id, url=f"{self.kind}/{ticket_id}.md")
