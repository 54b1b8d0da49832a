"""Draft PRs as prs/T1.md in the plan's folder, beside real local branches."""

from plan_to_pr.core.markdown import code
from plan_to_pr.core.records import Link
from plan_to_pr.core.services import Changed, ForgeSetup, PullContent

from ..pages import Pages


class LocalForge:
    def __init__(self, setup: ForgeSetup) -> None:
        self._pages = Pages(setup.plan_folder, "prs")

    def check(self) -> str:
        return "PR descriptions are Markdown files in the plan's folder"

    def find_pull(self, content: PullContent) -> Link | None:
        return self._pages.find(content.ticket_id)

    def create_pull(self, content: PullContent) -> Link:
        status = f"**Draft:** {code(content.branch)} into {code(content.target)}"
        return self._pages.write(
            content.ticket_id, content.marker, content.title, status, content.body
        )

    def update_pull(self, link: Link, content: PullContent, changed: Changed) -> None:
        self.create_pull(content)
