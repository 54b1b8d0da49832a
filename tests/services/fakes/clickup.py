"""ClickUp's API, version 2. Like the real one, it hands Markdown back restyled."""

import re

from tests.services.fakes.base import PAGE, TOKEN, Fake
from tests.services.server import Reply, route

LIST = "/api/v2/list/901"
STATUSES = {
    "to do": "open",
    "in progress": "custom",
    "review": "custom",
    "blocked": "custom",
    "complete": "closed",
}


class FakeClickUp(Fake):
    provider, variable, repo = "clickup", "CLICKUP_API_TOKEN", "901"
    title_limit, body_limit, first_column = 255, 65_536, "to do"

    def is_signed_in(self, call):
        return call.headers.get("authorization") == TOKEN

    def unauthorized(self):
        return Reply(401, {"err": "Token invalid", "ECODE": "OAUTH_025"})

    def state_of(self, record):
        states = {"review": "in review", "blocked": "failed", "complete": "done"}
        return "done" if record.closed else states.get(record.column, record.column)

    def task(self, call, record):
        restyled = re.sub(r"(?m)^- (?!\[)", "*   ", record.body).replace("\n\n", "\n")
        asked = call.query.get("include_markdown_description") == "true"
        return {
            "id": record.key,
            "url": f"{self.url}/t/{record.key}",
            "name": record.title,
            "date_created": record.key,
            "archived": record.closed,
            "status": {"status": record.column, "type": STATUSES[record.column]},
            "tags": [{"name": name} for name in record.labels],
        } | ({"markdown_description": restyled} if asked else {})

    @route(f"GET {LIST}")
    def the_list(self, call):
        return {
            "name": "Sprint",
            "permission_level": "create" if self.can_push else "comment",
            "statuses": [{"status": s, "type": t} for s, t in STATUSES.items()],
        }

    @route(f"GET {LIST}/task")
    def tasks(self, call):
        query, start = call.query, int(call.query["page"]) * PAGE
        found = [
            self.task(call, record)
            for record in reversed(self.tickets())
            if record.closed == (query.get("archived") == "true")
            and (record.column != "complete" or query.get("include_closed") == "true")
            and query.get("tags[]") in (None, *record.labels)
        ]
        return {"tasks": found[start : start + PAGE], "last_page": len(found) <= start + PAGE}

    @route(f"POST {LIST}/task")
    def create(self, call):
        new = call.body
        return self.task(call, self.add(new["name"], new["markdown_content"], column=new["status"]))

    @route("GET /api/v2/task/{}")
    @route("PUT /api/v2/task/{}")
    def one(self, call, key):
        record, fields = self.get(key), call.body or {}
        self.change(record, fields.get("name"), fields.get("markdown_content"))
        record.column = fields.get("status", record.column)
        record.closed = fields.get("archived", record.closed)
        return self.task(call, record)

    @route("POST /api/v2/task/{}/tag/{}")
    def tag(self, call, key, name):
        self.get(key).labels = list(dict.fromkeys([*self.get(key).labels, name.lower()]))
        return {}

    @route("GET /api/v2/task/{}/comment")
    def comments(self, call, key):
        start = int(call.query.get("start_id", 10**9))
        older = [comment for comment in reversed(self.get(key).comments) if comment.id < start]
        return {
            "comments": [{"id": c.id, "date": c.id, "comment_text": c.body} for c in older[:25]]
        }

    @route("POST /api/v2/task/{}/comment")
    def comment(self, call, key):
        return {"id": self.say(self.get(key), call.body["comment_text"]).id}
