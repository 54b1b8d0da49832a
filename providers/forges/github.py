"""GitHub pull requests."""

from collections.abc import Iterable, Iterator

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import Link
from plan_to_pr.core.services import (
    Declined,
    FailedCheck,
    ForgeSetup,
    Note,
    PullContent,
    ReviewComment,
)

from ..services.api import Json
from ..services.github import GitHubApi
from ..services.hub import hub_item
from ..services.hub_forge import HubForge, hub_comment
from ..services.items import Item, Layout
from ..services.sections import Style


class GitHubForge(HubForge):
    layout = Layout(Style(), title_limit=256, body_limit=65_536)

    def __init__(self, setup: ForgeSetup) -> None:
        super().__init__(setup, GitHubApi(setup))

    def file_url(self, branch: str, path: str) -> str:
        web = self.api.setup.server.removesuffix("/api/v3").replace("://api.", "://")
        return f"{web}/{self.api.name}/blob/{branch}/{path}"

    def create_pull(self, content: PullContent) -> Link:
        pull = {"head": content.branch, "base": content.target, "draft": self.config.draft}
        try:
            made = self.api.call("POST", self.pulls, {**self.layout.created(content), **pull})
        except Declined as error:
            if "draft pull requests are not supported" not in error.message.lower():
                raise
            raise UsageError(
                f"GitHub allows no draft pull requests in {self.api.name}. The branch is pushed.",
                "Set forge.draft = false to open normal ones, then run the same command again.",
            ) from None
        return hub_item(made).link

    def from_branch(self, content: PullContent) -> Iterable[Item]:
        # Without the owner, the filter is ignored.
        head = f"{self.api.name.partition('/')[0]}:{content.branch}"
        listed = self.api.listing("/pulls", {"state": "all", "head": head})
        return (hub_item(data) for data in listed if data["head"]["ref"] == content.branch)

    def comments(self, item: Item) -> Iterator[ReviewComment]:
        yield from self.conversation(item)
        for review in self.reviews(item):
            yield hub_comment("review", review, resolved=review["state"] == "DISMISSED")
        for data in self.api.listing(f"/pulls/{item.link.key}/comments"):
            thread = str(data.get("in_reply_to_id") or data["id"])
            line = data.get("line") or data.get("original_line")
            yield hub_comment("line", data, thread=thread, path=data["path"], line=line)

    def reply(self, link: Link, thread: str | None, note: Note) -> None:
        body = self.layout.style.note(note)
        if thread:
            path = f"{self.pulls}/{link.key}/comments/{thread}/replies"
            self.api.call("POST", path, {"body": body})
        else:
            self.api.comment(link.key, body)

    def failed_checks(self, link: Link) -> list[FailedCheck]:
        commit = f"/commits/{self.pull_status(link).head}"
        runs = self.api.listing(f"{commit}/check-runs", field="check_runs")
        failed = [
            FailedCheck(run["name"], run["html_url"] or "", self._log(run))
            for run in runs
            if run["conclusion"] in ("failure", "timed_out")
        ]
        return failed + [
            FailedCheck(status["context"], status["target_url"] or "", status["description"] or "")
            for status in self.api.listing(f"{commit}/status", field="statuses")
            if status["state"] in ("failure", "error")
        ]

    def _log(self, run: Json) -> str:
        # A job of GitHub Actions has the id of its check run.
        is_job = (run.get("app") or {}).get("slug") == "github-actions"
        log = self.api.log(f"{self.api.path}/actions/jobs/{run['id']}/logs") if is_job else ""
        return log or "\n".join(filter(None, map(run["output"].get, ("title", "summary", "text"))))
