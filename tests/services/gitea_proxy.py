"""One repository on the real Gitea, behind a proxy that can lose answers."""

import base64
import itertools
import re
import time

import requests

from tests.services.fakes.base import Comment, Fake, Record
from tests.services.gitea_server import PASSWORD
from tests.services.server import Reply, Server, route

_NUMBERS = itertools.count(1)
_HOP_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding")
_ACTIONS = "GET /api/v1/repos/bot/{}/actions"


def _credentials(call):
    scheme, _, value = call.headers.get("authorization", "").partition(" ")
    return base64.b64decode(value).decode().split(":") if scheme == "Basic" else [value]


class RealGitea(Server):
    provider, variable = "gitea", "GITEA_TOKEN"
    title_limit, body_limit = 255, 200_000
    state_of, state_label = Fake.state_of, Fake.state_label

    def __init__(self, gitea, *, private=False, with_commit=False):
        super().__init__()
        self.gitea, self.environment = gitea, {"GITEA_TOKEN": gitea.tokens["bot"]}
        name = f"app{next(_NUMBERS)}"
        self.repo = f"bot/{name}"
        fields = {"name": name, "default_branch": "main", "private": private}
        gitea.call("POST", "/user/repos", fields | {"auto_init": with_commit})
        for person, permission in (("writer", "write"), ("reader", "read")):
            self.api("PUT", f"/collaborators/{person}", {"permission": permission})

    def handle(self, call):
        return self.dispatch(call, call.path) or self.forward(call)

    def forward(self, call):
        headers = {name: value for name, value in call.headers.items() if name not in _HOP_HEADERS}
        url = self.gitea.url + call.target
        options = {"data": call.raw, "headers": headers, "allow_redirects": False, "timeout": 60}
        # Checking a token is most of Gitea's work for a request. So the token has to pass once
        # for each kind of request, and after that its account's password stands in for it.
        kind = call.method, re.sub(r"[0-9a-f]{40}|\d+", "", call.path)
        has_token = self.gitea.tokens["bot"] in _credentials(call)
        if has_token and kind in self.gitea.proved:
            options["auth"] = ("bot", PASSWORD)
        response = requests.request(call.method, url, **options)
        if has_token and response.ok:
            self.gitea.proved.add(kind)
        kept = ("Content-Type", "Link", "X-Total-Count", "Location", "WWW-Authenticate")
        passed = {name: response.headers[name] for name in kept if name in response.headers}
        return Reply(response.status_code, response.content, passed)

    def api(self, method, path, body=None, person="bot"):
        return self.gitea.call(method, f"/repos/{self.repo}{path}", body, person)

    def _all(self, path):
        pages = (self.api("GET", f"{path}&page={number}") for number in itertools.count(1))
        listed = [data for page in itertools.takewhile(bool, pages) for data in page]
        return sorted(listed, key=lambda data: data["number"])

    def _record(self, data, **fields):
        key, labels = str(data["number"]), [label["name"] for label in data["labels"]]
        said = self.api("GET", f"/issues/{key}/comments") if data["comments"] else []
        comments = [Comment(c["id"], c["user"]["login"], c["body"]) for c in said]
        closed = data["state"] == "closed"
        return Record(key, data["title"], data["body"], labels, closed, None, comments, **fields)

    def tickets(self):
        return [self._record(data) for data in self._all("/issues?state=all&type=issues")]

    def pulls(self):
        return [
            self._record(
                data,
                branch=data["head"]["label"],
                target=data["base"]["label"],
                draft=data["draft"],
                reviewers=[user["login"] for user in data["requested_reviewers"] or []],
            )
            for data in self._all("/pulls?state=all")
        ]

    def person_files(self, title, body, labels=()):
        known = {label["name"] for label in self.api("GET", "/labels")} if labels else set()
        for name in set(labels) - known:
            self.api("POST", "/labels", {"name": name, "color": "#000000"})
        key = str(self.api("POST", "/issues", {"title": title, "body": body}, "writer")["number"])
        if labels:
            self.api("POST", f"/issues/{key}/labels", {"labels": list(labels)})
        return key

    def person_edits(self, key, closed=False, **fields):
        self.api("PATCH", f"/issues/{key}", fields | ({"state": "closed"} if closed else {}))

    def person_deletes(self, key):
        self.api("DELETE", f"/issues/{key}")

    def person_pushes(self, branch):
        content = base64.b64encode(f"a = 1\nb = {branch!r}\n".encode()).decode()
        self.api("POST", "/contents/calc.py", {"new_branch": branch, "content": content})

    def person_merges(self, key):
        title = self.api("GET", f"/pulls/{key}")["title"].removeprefix("WIP: ")
        self.person_edits(key, title=title)
        # Gitea works out in the background whether it can merge.
        for _ in range(300):
            if self.api("GET", f"/pulls/{key}")["mergeable"]:
                break
            time.sleep(0.1)
        self.api("POST", f"/pulls/{key}/merge", {"Do": "squash", "delete_branch_after_merge": True})

    def person_comments(self, key, author, body, line=None):
        if line:
            comments = [{"path": "calc.py", "new_position": line, "body": body}]
            review = {"event": "COMMENT", "comments": comments}
            self.api("POST", f"/pulls/{key}/reviews", review, author)
        else:
            self.api("POST", f"/issues/{key}/comments", {"body": body}, author)

    def ci_fails(self, key, log):
        head, self._log = self.api("GET", f"/pulls/{key}")["head"]["sha"], log
        results = [("ci / tests (push)", "failure"), *((f"lint{n}", "success") for n in range(2))]
        for context, state in results:
            status = {"context": context, "state": state, "target_url": "/actions/runs/1/jobs/0"}
            self.api("POST", f"/statuses/{head}", status)

    # No runner is attached to this Gitea, so the proxy answers for Actions.

    @route(f"{_ACTIONS}/runs")
    def runs(self, call, repo):
        return {"workflow_runs": [{"id": 5}]}

    @route(f"{_ACTIONS}/runs/5/jobs")
    def jobs(self, call, repo):
        return {"jobs": [{"id": 6, "name": "tests", "conclusion": "failure"}]}

    @route(f"{_ACTIONS}/jobs/6/logs")
    def job_log(self, call, repo):
        return self._log.encode()
