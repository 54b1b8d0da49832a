"""Gitea's pull requests."""

from collections.abc import Iterator
from datetime import datetime

from plan_to_pr.core.records import Link
from plan_to_pr.core.services import FailedCheck, ForgeSetup, Note, PullContent, ReviewComment

from ..services.api import Json
from ..services.gitea import GiteaApi
from ..services.hub import hub_item
from ..services.hub_forge import HubForge, hub_comment
from ..services.items import Item, Layout
from ..services.sections import Style


class GiteaForge(HubForge):
    layout = Layout(Style(), title_limit=255, body_limit=200_000)

    def __init__(self, setup: ForgeSetup) -> None:
        super().__init__(setup, GiteaApi(setup))

    def file_url(self, branch: str, path: str) -> str:
        return f"{self.api.root.removesuffix('/api/v1')}/{self.api.name}/src/branch/{branch}/{path}"

    def create_pull(self, content: PullContent) -> Link:
        fields = self.layout.created(content, "WIP: " if self.config.draft else "")
        pull = {**fields, "head": content.branch, "base": content.target}
        made = self.api.call("POST", self.pulls, pull)
        if self.config.draft and made.get("draft") is False:
            self.warn(f"{made['html_url']} is no draft: this server does not know the prefix WIP.")
        return hub_item(made).link

    def from_branch(self, content: PullContent) -> Iterator[Item]:
        # Newest first, with no filter by branch. Only `label` outlives the branch.
        for data in self.api.listing("/pulls", {"state": "all"}):
            if datetime.fromisoformat(data["created_at"]) < content.since:
                return
            head = data["head"]
            if head["label"] == content.branch and head["repo_id"] == data["base"]["repo_id"]:
                yield hub_item(data)

    def comments(self, item: Item) -> Iterator[ReviewComment]:
        yield from self.conversation(item)
        for review in self.reviews(item):
            yield hub_comment("review", review, resolved=review["dismissed"])
            if review["comments_count"]:
                path = f"{self.pulls}/{item.link.key}/reviews/{review['id']}/comments"
                yield from map(_line_comment, self.api.pages(path))

    def reply(self, link: Link, thread: str | None, note: Note) -> None:
        body = self.layout.style.note(note)
        if not thread:
            self.api.comment(link.key, body)
            return
        # There is no reply as such: comments on one line make a thread.
        side, line, path = thread.split(":", 2)
        review = {"event": "COMMENT", "comments": [{"path": path, side: int(line), "body": body}]}
        self.api.call("POST", f"{self.pulls}/{link.key}/reviews", review)

    def failed_checks(self, link: Link) -> list[FailedCheck]:
        head = self.pull_status(link).head
        return [
            FailedCheck(status["context"], status["target_url"] or "", self._log(status, head))
            for status in self.api.listing(f"/commits/{head}/status", field="statuses")
            if status["status"] in ("failure", "error")
        ]

    def _log(self, status: Json, head: str) -> str:
        """A job of Gitea Actions reports as "workflow / job (event)"."""
        if "/actions/runs/" in (status["target_url"] or ""):
            for run in self.api.listing("/actions/runs", {"head_sha": head}, "workflow_runs"):
                for job in self.api.listing(f"/actions/runs/{run['id']}/jobs", field="jobs"):
                    if (
                        job.get("conclusion") == "failure"
                        and f"/ {job['name']} (" in status["context"]
                    ):
                        return self.api.log(f"{self.api.path}/actions/jobs/{job['id']}/logs")
        return str(status["description"] or "")


def _line_comment(data: Json) -> ReviewComment:
    line = data["position"] or data["original_position"]
    thread = f"{'new' if data['position'] else 'old'}_position:{line}:{data['path']}"
    resolved = bool(data["resolver"])
    return hub_comment("line", data, thread=thread, path=data["path"], line=line, resolved=resolved)
