"""Azure Repos pull requests."""

from collections.abc import Iterable, Iterator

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

from ..services.api import LOG_BYTES, Json, Query
from ..services.azure import AzureApi
from ..services.forge import RemoteForge
from ..services.items import Item, Layout
from ..services.sections import Style

_HEADS = "refs/heads/"
_ENDED: dict[str, PullState] = {"completed": "merged", "abandoned": "closed"}
# The security namespace of git repositories, and its Contribute permission.
_GIT_NAMESPACE = "2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87"
_CONTRIBUTE = 4


class AzureForge(RemoteForge):
    layout = Layout(Style(), title_limit=400, body_limit=4000, body_field="description")

    def __init__(self, setup: ForgeSetup) -> None:
        self._api = api = AzureApi(setup)
        super().__init__(setup, api)
        self._repository = f"{api.project}/_apis/git/repositories/{api.repository}"
        self._web = f"{api.root}{api.project}/_git/{api.repository}"
        self._pulls = f"{self._repository}/pullrequests"

    def check(self) -> str:
        self._api.get(self._repository)
        return f"pull requests of {self._api.name} on Azure DevOps, with {self._api.token.source}"

    def file_url(self, branch: str, path: str) -> str:
        return f"{self._web}?path=/{path}&version=GB{branch}"

    def create_pull(self, content: PullContent) -> Link:
        refs = {"sourceRefName": _HEADS + content.branch, "targetRefName": _HEADS + content.target}
        pull = {**self.layout.created(content), **refs, "isDraft": self.config.draft}
        return self._item(self._api.call("POST", self._pulls, pull)).link

    def pull_status(self, link: Link) -> PullStatus:
        data = self.item(link.key).data
        head, target = data["lastMergeSourceCommit"]["commitId"], data["targetRefName"]
        state = _ENDED.get(data["status"], "open")
        return PullStatus(state, head, target.removeprefix(_HEADS), data["isDraft"])

    def retarget(self, link: Link, target: str) -> None:
        self.edit(link, {"targetRefName": _HEADS + target})

    def reply(self, link: Link, thread: str | None, note: Note) -> None:
        comment = {"content": self.layout.style.note(note), "commentType": "text"}
        threads = f"{self._pulls}/{link.key}/threads"
        if thread:
            self._api.call(
                "POST", f"{threads}/{thread}/comments", {**comment, "parentCommentId": 1}
            )
        else:
            # An active thread can block the merge.
            self._api.call("POST", threads, {"comments": [comment], "status": "closed"})

    def failed_checks(self, link: Link) -> list[FailedCheck]:
        return [*self._failed_builds(self.item(link.key)), *self._failed_statuses(link)]

    def item(self, key: str) -> Item:
        return self._item(self._api.get(f"{self._pulls}/{key}"))

    def from_branch(self, content: PullContent) -> Iterable[Item]:
        query = {
            "searchCriteria.sourceRefName": _HEADS + content.branch,
            "searchCriteria.status": "all",
        }
        listed = self._values(self._pulls, query)
        return (self._item(data) for data in listed if not data.get("forkSource"))

    def edit(self, link: Link, fields: dict[str, str]) -> None:
        self._api.call("PATCH", f"{self._pulls}/{link.key}", fields)

    def label(self, item: Item, names: list[str]) -> None:
        for name in names:
            self._api.call("POST", f"{self._pulls}/{item.link.key}/labels", {"name": name})

    def request_review(self, item: Item, name: str) -> None:
        if not (person := self._identity({"searchFilter": "General", "filterValue": name})):
            raise Missing(f"Azure DevOps has no user {name}.")
        # Asking again would clear their vote.
        if all(reviewer["id"] != person["id"] for reviewer in item.data.get("reviewers", [])):
            path = f"{self._pulls}/{item.link.key}/reviewers/{person['id']}"
            self._api.call("PUT", path, {"vote": 0})

    def comments(self, item: Item) -> Iterator[ReviewComment]:
        for thread in self._values(f"{self._pulls}/{item.link.key}/threads"):
            where = thread.get("threadContext") or {}
            for comment in thread["comments"]:
                if comment.get("commentType") != "system" and not comment.get("isDeleted"):
                    yield ReviewComment(
                        id=f"{thread['id']}-{comment['id']}",
                        author=comment["author"]["uniqueName"],
                        can_write=False,
                        body=comment.get("content") or "",
                        thread=str(thread["id"]),
                        path=(where.get("filePath") or "").removeprefix("/") or None,
                        line=(where.get("rightFileStart") or {}).get("line"),
                        resolved=thread.get("status") in ("fixed", "wontFix", "closed", "byDesign"),
                    )

    def can_write(self, item: Item, author: str) -> bool:
        if not (person := self._identity({"searchFilter": "General", "filterValue": author})):
            return False
        repository = item.data["repository"]
        query = {
            "token": f"repoV2/{repository['project']['id']}/{repository['id']}",
            "descriptors": person["descriptor"],
            "includeExtendedInfo": "true",
        }
        lists = self._values(
            f"{self._api.organization}/_apis/accesscontrollists/{_GIT_NAMESPACE}", query
        )
        rights = [
            entry.get("extendedInfo", {}) for a in lists for entry in a["acesDictionary"].values()
        ]
        return any(
            r.get("effectiveAllow", 0) & ~r.get("effectiveDeny", 0) & _CONTRIBUTE for r in rights
        )

    def _failed_builds(self, item: Item) -> Iterator[FailedCheck]:
        project = item.data["repository"]["project"]["id"]
        query = {
            "artifactId": f"vstfs:///CodeReview/CodeReviewId/{project}/{item.link.key}",
            "api-version": "7.1-preview.1",
        }
        for policy in self._values(f"{self._api.project}/_apis/policy/evaluations", query):
            context = policy.get("context") or {}
            if policy["status"] == "rejected" and (build := context.get("buildId")):
                url = f"{self._api.root}{self._api.project}/_build/results?buildId={build}"
                yield FailedCheck(
                    context.get("buildDefinitionName") or "build", url, self._log(build)
                )

    def _log(self, build: int) -> str:
        path = f"{self._api.project}/_apis/build/builds/{build}"
        steps = (self._api.get(f"{path}/timeline") or {}).get("records") or []
        failed = [
            s for s in steps if (s["type"], s.get("result")) == ("Task", "failed") and s.get("log")
        ]
        logs = (self._api.log(f"{path}/logs/{step['log']['id']}") for step in failed)
        return "\n".join(logs)[-LOG_BYTES:]

    def _failed_statuses(self, link: Link) -> Iterator[FailedCheck]:
        listed = self._values(f"{self._pulls}/{link.key}/statuses")
        newest = {s["context"]["name"]: s for s in sorted(listed, key=lambda s: s["id"])}
        for name, status in newest.items():
            if status.get("state") in ("failed", "error"):
                yield FailedCheck(
                    name, status.get("targetUrl") or "", status.get("description") or ""
                )

    def _identity(self, query: Query) -> Json:
        """Only when exactly one person has the name."""
        found = self._values(f"{self._api.organization}/_apis/identities", query)
        return found[0] if len(found) == 1 else None

    def _values(self, path: str, query: Query | None = None) -> list[Json]:
        return list(self._api.pages(path, query, "value"))

    def _item(self, data: Json) -> Item:
        number = data["pullRequestId"]
        url = f"{self._web}/pullrequest/{number}"
        return Item(
            link=Link(key=str(number), url=url),
            order=number,
            title=data["title"],
            body=data.get("description") or "",
            closed=data["status"] in _ENDED,
            labels=tuple(label["name"] for label in data.get("labels") or []),
            data=data,
        )
