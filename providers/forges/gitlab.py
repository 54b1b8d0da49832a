"""GitLab's merge requests."""

from collections.abc import Iterable, Iterator

from gitlab.const import AccessLevel

from plan_to_pr.core.records import Link
from plan_to_pr.core.services import (
    FailedCheck,
    ForgeSetup,
    Missing,
    Note,
    PullContent,
    PullState,
    PullStatus,
    ReviewComment,
)

from ..services.api import Json
from ..services.forge import RemoteForge
from ..services.gitlab import GitLabApi, gitlab_item
from ..services.items import Item, Layout
from ..services.sections import Style

_ENDED: dict[str, PullState] = {"merged": "merged", "closed": "closed"}


class GitLabForge(RemoteForge):
    layout = Layout(Style(), title_limit=255, body_limit=1_000_000, body_field="description")

    def __init__(self, setup: ForgeSetup) -> None:
        self._api = GitLabApi(setup)
        super().__init__(setup, self._api)
        self._pulls = self._api.project.mergerequests

    def check(self) -> str:
        self._api.require_role("merge_requests", AccessLevel.DEVELOPER, "push to it")
        return f"merge requests of {self._api.name} on GitLab, with {self._api.token.source}"

    def file_url(self, branch: str, path: str) -> str:
        return f"{self._api.root.removesuffix('/api/v4')}/{self._api.name}/-/blob/{branch}/{path}"

    def create_pull(self, content: PullContent) -> Link:
        fields = self.layout.created(content, "Draft: " if self.config.draft else "")
        fields |= {"source_branch": content.branch, "target_branch": content.target}
        return gitlab_item(self._pulls.create(fields)).link

    def pull_status(self, link: Link) -> PullStatus:
        data = self.item(link.key).data
        state = _ENDED.get(data["state"], "open")
        return PullStatus(state, data["sha"], data["target_branch"], data["draft"])

    def retarget(self, link: Link, target: str) -> None:
        self.edit(link, {"target_branch": target})

    def reply(self, link: Link, thread: str | None, note: Note) -> None:
        pull = self._pulls.get(link.key, lazy=True)
        notes = pull.discussions.get(thread, lazy=True).notes if thread else pull.notes
        notes.create({"body": self.layout.style.note(note)})

    def failed_checks(self, link: Link) -> list[FailedCheck]:
        pipeline = self.item(link.key).data.get("head_pipeline")
        if not pipeline:
            return []
        jobs = self._api.listing(f"/pipelines/{pipeline['id']}/jobs", {"scope[]": "failed"})
        return [
            FailedCheck(
                job["name"],
                job["web_url"],
                self._api.log(f"{self._api.path}/jobs/{job['id']}/trace"),
            )
            for job in jobs
            if not job["allow_failure"]
        ]

    def item(self, key: str) -> Item:
        return gitlab_item(self._pulls.get(key))

    def from_branch(self, content: PullContent) -> Iterable[Item]:
        query = {"state": "all", "scope": "all", "source_branch": content.branch}
        listed = self._api.listing("/merge_requests", query)
        return (gitlab_item(d) for d in listed if d["source_project_id"] == d["target_project_id"])

    def edit(self, link: Link, fields: Json) -> None:
        self._pulls.update(link.key, fields)

    def label(self, item: Item, names: list[str]) -> None:
        self.edit(item.link, {"add_labels": ",".join(names)})

    def request_review(self, item: Item, name: str) -> None:
        if (user := self._user_id(name)) is None:
            raise Missing(f"GitLab has no user {name}.")
        # The list is replaced as a whole.
        asked = [reviewer["id"] for reviewer in self.item(item.link.key).data["reviewers"]]
        if user not in asked:
            self.edit(item.link, {"reviewer_ids": [*asked, user]})

    def comments(self, item: Item) -> Iterator[ReviewComment]:
        for thread in self._api.listing(f"/merge_requests/{item.link.key}/discussions"):
            for note in (note for note in thread["notes"] if not note["system"]):
                position = note.get("position") or {}
                yield ReviewComment(
                    id=str(note["id"]),
                    author=note["author"]["username"],
                    can_write=False,
                    body=note["body"],
                    thread=thread["id"],
                    path=position.get("new_path"),
                    line=position.get("new_line") or position.get("old_line"),
                    resolved=bool(note.get("resolved")),
                )

    def can_write(self, item: Item, author: str) -> bool:
        if (user := self._user_id(author)) is None:
            return False
        try:
            member = self._api.project.members_all.get(user)
        except Missing:
            return False
        return bool(member.access_level >= AccessLevel.DEVELOPER)

    def _user_id(self, name: str) -> int | None:
        return next((user["id"] for user in self._api.pages("/users", {"username": name})), None)
