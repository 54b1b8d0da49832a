"""GitLab's REST API, version 4."""

from tests.services.fakes.base import HEAD, PEOPLE, TOKEN, Fake
from tests.services.server import Reply, route

P = "/api/v4/projects/acme%2Fteam%2Fapp"


class FakeGitLab(Fake):
    provider, variable, repo = "gitlab", "GITLAB_TOKEN", "acme/team/app"
    title_limit, body_limit = 255, 1_048_576

    def is_signed_in(self, call):
        return call.headers.get("private-token") == TOKEN

    def listed(self, call, items):
        page, following = self.page(call, items)
        return Reply(200, page, {"X-Next-Page": following or ""})

    def pulls(self):
        for pull in (pulls := super().pulls()):
            pull.draft = pull.title.startswith("Draft:")
        return pulls

    def shown(self, record):
        kind = "merge_requests" if record.branch else "issues"
        return {
            "iid": int(record.key),
            "web_url": f"{self.url}/{self.repo}/-/{kind}/{record.key}",
            "title": record.title,
            "description": record.body or None,
            "state": "merged" if record.merged else "closed" if record.closed else "opened",
            "labels": record.labels,
            "sha": HEAD,
            "target_branch": record.target,
            "draft": record.title.startswith("Draft:"),
            "source_project_id": 2 if record.fork else 1,
            "target_project_id": 1,
            "reviewers": [{"id": PEOPLE[name]} for name in record.reviewers],
            "head_pipeline": {"id": 7} if record.failing else None,
        }

    def note(self, comment):
        position = {"new_path": "calc.py", "new_line": comment.line} if comment.line else None
        data = {"id": comment.id, "body": comment.body, "system": False, "position": position}
        return data | {"author": {"username": comment.author}}

    @route("GET /api/v4/personal_access_tokens/self")
    def token(self, call):
        return {"scopes": ["api"]}

    @route(f"GET {P}")
    def project(self, call):
        access = {"access_level": 30 if self.can_push else 10}
        return {"archived": False, "permissions": {"project_access": access, "group_access": None}}

    @route(f"GET {P}/issues")
    @route(f"GET {P}/merge_requests")
    def search(self, call):
        query = call.query
        found = [
            self.shown(record)
            for record in reversed(self.tickets() if "/issues" in call.path else self.pulls())
            if query.get("state", "all") in ("all", self.shown(record)["state"])
            and query.get("labels") in (None, *record.labels)
            and query.get("source_branch") in (None, record.branch)
        ]
        return self.listed(call, found)

    @route(f"POST {P}/issues")
    @route(f"POST {P}/merge_requests")
    def create(self, call):
        new = call.body
        if self.has_open_pull(new.get("source_branch")):
            return Reply(409, {"message": ["Another open merge request already exists"]})
        fields = {"branch": new.get("source_branch"), "target": new.get("target_branch")}
        return Reply(201, self.shown(self.add(new["title"], new["description"], **fields)))

    @route(f"GET {P}/issues/{{}}")
    @route(f"PUT {P}/issues/{{}}")
    @route(f"GET {P}/merge_requests/{{}}")
    @route(f"PUT {P}/merge_requests/{{}}")
    def one(self, call, key):
        record, fields = self.get(key), call.body or {}
        self.change(record, fields.get("title"), fields.get("description"))
        labels = dict.fromkeys(record.labels + fields.get("add_labels", "").split(","))
        removed = ["", *fields.get("remove_labels", "").split(",")]
        record.labels = [label for label in labels if label not in removed]
        record.closed |= fields.get("state_event") == "close"
        record.target = fields.get("target_branch", record.target)
        if "reviewer_ids" in fields:
            record.reviewers = [name for name in PEOPLE if PEOPLE[name] in fields["reviewer_ids"]]
        return self.shown(record)

    @route(f"GET {P}/issues/{{}}/notes")
    def notes(self, call, key):
        return self.listed(call, [self.note(comment) for comment in self.get(key).comments])

    @route(f"POST {P}/issues/{{}}/notes")
    @route(f"POST {P}/merge_requests/{{}}/notes")
    @route(f"POST {P}/merge_requests/{{}}/discussions/{{}}/notes")
    def add_note(self, call, key, thread=None):
        comment = self.say(self.get(key), call.body["body"], thread=thread and int(thread))
        return Reply(201, self.note(comment))

    @route(f"GET {P}/merge_requests/{{}}/discussions")
    def discussions(self, call, key):
        threads = {0: [{"id": 1, "body": "added 1 commit", "system": True}]}
        for comment in self.get(key).comments:
            threads.setdefault(comment.thread or comment.id, []).append(self.note(comment))
        return self.listed(call, [{"id": str(id), "notes": n} for id, n in threads.items()])

    @route("GET /api/v4/users")
    def users(self, call):
        return [{"id": id} for name, id in PEOPLE.items() if name == call.query["username"]]

    @route(f"GET {P}/members/all/{{}}")
    def member(self, call, user):
        level = {"1": 30, "2": 30, "3": 20}.get(user)
        return {"access_level": level} if level else self.missing()

    @route(f"GET {P}/pipelines/7/jobs")
    def jobs(self, call):
        jobs = [
            ("optional", "failed", True),
            ("lint", "success", False),
            ("tests", "failed", False),
        ]
        found = [
            {"id": 9, "name": name, "web_url": f"{self.url}/job", "allow_failure": allowed}
            for name, status, allowed in jobs
            if call.query.get("scope[]", status) == status
        ]
        return self.listed(call, found)

    @route(f"GET {P}/jobs/9/trace")
    def trace(self, call):
        return self.failing_log()
