"""GitHub's REST API. Every exchange is checked against GitHub's OpenAPI description."""

from tests.services.fakes.base import HEAD, PEOPLE, TOKEN, Fake
from tests.services.server import Reply, route

R = "/repos/acme/app"


def invalid(message):
    errors = [{"resource": "PullRequest", "code": "custom", "message": message}]
    return Reply(422, {"message": "Validation Failed", "errors": errors, "documentation_url": ""})


class FakeGitHub(Fake):
    provider, variable = "github", "GITHUB_TOKEN"
    title_limit, body_limit = 256, 65_536
    allows_drafts = True

    def is_signed_in(self, call):
        if call.path == "/storage/log":
            assert "authorization" not in call.headers
            return True
        return call.headers.get("authorization") == f"token {TOKEN}"

    def listed(self, call, items, wrap=lambda page: page):
        page, following = self.page(call, items)
        link = f'<{self.url}{call.path}?page={following}>; rel="next"'
        return Reply(200, wrap(page), {"Link": link} if following else {})

    def shown(self, record):
        return {
            "number": int(record.key),
            "html_url": f"{self.url}/acme/app/{'pull' if record.branch else 'issues'}/{record.key}",
            "title": record.title,
            "body": record.body or None,
            "state": "closed" if record.closed else "open",
            "labels": [{"name": name} for name in record.labels],
        }

    def issue(self, record):
        return self.shown(record) | ({"pull_request": {"url": None}} if record.branch else {})

    def pull(self, record):
        return self.shown(record) | {
            "head": {"ref": record.branch, "sha": HEAD},
            "base": {"ref": record.target},
            "draft": record.draft,
            "merged_at": "2026-01-01T00:00:00Z" if record.merged else None,
        }

    def said(self, comment):
        data = {"id": comment.id, "body": comment.body, "user": {"login": comment.author}}
        data |= {"path": "calc.py", "line": comment.line} if comment.line else {}
        return data | ({"in_reply_to_id": comment.thread} if comment.thread else {})

    def in_state(self, call, records):
        state = call.query.get("state", "open")
        return [r for r in reversed(records) if state in ("all", self.shown(r)["state"])]

    @route(f"GET {R}")
    def repository(self, call):
        permissions = {"admin": False, "pull": True, "push": self.can_push}
        return {"archived": False, "has_issues": True, "permissions": permissions}

    @route(f"GET {R}/issues")
    def issues(self, call):
        found = self.in_state(call, self.tickets() + self.pulls())
        if label := call.query.get("labels"):
            found = [r for r in found if label.lower() in map(str.lower, r.labels)]
        return self.listed(call, [self.issue(record) for record in found])

    @route(f"POST {R}/issues")
    def create_issue(self, call):
        return Reply(201, self.issue(self.add(call.body["title"], call.body["body"])))

    @route(f"GET {R}/issues/{{}}")
    @route(f"PATCH {R}/issues/{{}}")
    def one_issue(self, call, key):
        record, fields = self.get(key), call.body or {}
        self.change(record, fields.get("title"), fields.get("body"))
        record.closed = fields["state"] == "closed" if "state" in fields else record.closed
        return self.issue(record)

    @route(f"POST {R}/issues/{{}}/labels")
    def add_labels(self, call, key):
        record = self.get(key)
        record.labels = list(dict.fromkeys(record.labels + call.body["labels"]))
        return self.shown(record)["labels"]

    @route(f"DELETE {R}/issues/{{}}/labels/{{}}")
    def remove_label(self, call, key, name):
        if name not in self.get(key).labels:
            return self.missing()
        self.get(key).labels.remove(name)
        return self.shown(self.get(key))["labels"]

    @route(f"GET {R}/issues/{{}}/comments")
    def comments(self, call, key):
        return self.listed(call, [self.said(c) for c in self.get(key).comments if not c.line])

    @route(f"POST {R}/issues/{{}}/comments")
    def comment(self, call, key):
        return Reply(201, self.said(self.say(self.get(key), call.body["body"])))

    @route(f"GET {R}/pulls")
    def list_pulls(self, call):
        found = self.in_state(call, self.pulls())
        if ":" in (head := call.query.get("head", "")):
            found = [p for p in found if f"{'fork' if p.fork else 'acme'}:{p.branch}" == head]
        return self.listed(call, [self.pull(record) for record in found])

    @route(f"POST {R}/pulls")
    def create_pull(self, call):
        new = call.body
        if new.get("draft") and not self.allows_drafts:
            return invalid("Draft pull requests are not supported in this repository.")
        if self.has_open_pull(new["head"]):
            return invalid(f"A pull request already exists for acme:{new['head']}.")
        fields = {"branch": new["head"], "target": new["base"], "draft": new.get("draft", False)}
        return Reply(201, self.pull(self.add(new["title"], new["body"], **fields)))

    @route(f"GET {R}/pulls/{{}}")
    @route(f"PATCH {R}/pulls/{{}}")
    def one_pull(self, call, key):
        record, fields = self.get(key), call.body or {}
        self.change(record, fields.get("title"), fields.get("body"))
        record.target = fields.get("base", record.target)
        return self.pull(record)

    @route(f"POST {R}/pulls/{{}}/requested_reviewers")
    def request_review(self, call, key):
        record = self.get(key)
        if not set(call.body["reviewers"]) <= {"writer", "reader"}:
            return Reply(422, {"message": "Reviews may only be requested from collaborators."})
        record.reviewers = sorted({*record.reviewers, *call.body["reviewers"]})
        return Reply(201, self.pull(record))

    @route(f"GET {R}/pulls/{{}}/reviews")
    def reviews(self, call, key):
        review = {"id": 1, "user": {"login": "writer"}}
        unsent = review | {"body": "Not submitted yet", "state": "PENDING"}
        return [review | {"body": "", "state": "COMMENTED"}, unsent]

    @route(f"GET {R}/pulls/{{}}/comments")
    def line_comments(self, call, key):
        return self.listed(call, [self.said(c) for c in self.get(key).comments if c.line])

    @route(f"POST {R}/pulls/{{}}/comments/{{}}/replies")
    def reply(self, call, key, thread):
        (first,) = (c for c in self.get(key).comments if str(c.id) == thread and not c.thread)
        reply = self.say(self.get(key), call.body["body"], thread=first.id, line=first.line)
        return Reply(201, self.said(reply))

    @route(f"GET {R}/collaborators/{{}}/permission")
    def permission(self, call, name):
        levels = {"bot": "write", "writer": "write", "reader": "read"}
        return {"permission": levels.get(name, "none")} if name in PEOPLE else self.missing()

    @route(f"GET {R}/commits/{HEAD}/check-runs")
    def check_runs(self, call):
        failing = any(pull.failing for pull in self.pulls())
        results = {"lint": "success", "slow": None, "tests": "failure"} if failing else {}
        common = {"html_url": None, "app": {"slug": "github-actions"}, "output": {"title": None}}
        runs = [
            common | {"id": number, "name": name, "conclusion": conclusion}
            for number, (name, conclusion) in enumerate(results.items())
        ]
        return self.listed(call, runs, lambda page: {"total_count": len(runs), "check_runs": page})

    @route(f"GET {R}/commits/{HEAD}/status")
    def statuses(self, call):
        return {"state": "pending", "statuses": []}

    @route(f"GET {R}/actions/jobs/{{}}/logs")
    def job_log(self, call, job):
        return Reply(302, b"", {"Location": f"{self.url}/storage/log"})

    @route("GET /storage/log")
    def stored_log(self, call):
        return self.failing_log()
