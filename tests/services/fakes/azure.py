"""Azure DevOps, API version 7.1: work items and pull requests."""

import base64
import re

from tests.services.fakes.base import HEAD, PAGE, PEOPLE, TOKEN, Fake
from tests.services.server import Reply, route

APIS = "/acme/My%20Shop/_apis"
WIT, REPO = f"{APIS}/wit", f"{APIS}/git/repositories/app"
PULL = f"{REPO}/pullrequests/{{}}"
STATES = {"New": "Proposed", "Active": "InProgress", "Resolved": "Resolved", "Closed": "Completed"}
STATES["Removed"] = "Removed"


class FakeAzure(Fake):
    provider, variable, repo = "azure", "AZURE_DEVOPS_EXT_PAT", "acme/My%20Shop/_git/app"
    title_limit, first_column = 400, "New"

    def is_signed_in(self, call):
        assert call.query["api-version"].startswith("7.1")
        basic = base64.b64encode(f":{TOKEN}".encode()).decode()
        return call.headers.get("authorization") == f"Basic {basic}"

    def unauthorized(self):
        return Reply(203, b"<html>Sign in</html>", {"Content-Type": "text/html"})

    def state_of(self, record):
        states = {"New": "to do", "Active": "in progress", "Resolved": "in review"}
        return "done" if record.closed else states[record.column]

    def item(self, record):
        state = "Closed" if record.closed and record.column != "Removed" else record.column
        fields = {"Title": record.title, "Description": record.body, "State": state}
        fields["Tags"] = "; ".join(record.labels)
        return {"id": int(record.key), "fields": {f"System.{k}": v for k, v in fields.items() if v}}

    def patch(self, call):
        assert call.headers["content-type"] == "application/json-patch+json"
        fields = {op["path"].removeprefix("/fields/System."): op["value"] for op in call.body}
        assert len(fields.get("Title", "")) <= 255
        return fields

    @route(f"GET {WIT}/workitemtypes")
    def types(self, call):
        states = [{"name": name, "category": category} for name, category in STATES.items()]
        return {"value": [{"name": name, "states": states} for name in ("Task", "User Story")]}

    @route(f"POST {WIT}/workitems/$User%20Story")
    def create_item(self, call):
        if not self.can_push:
            return Reply(401, b"")
        if call.query.get("validateOnly") == "true":
            return {"fields": {}}
        return self.item(self.add(self.patch(call)["Title"], self.patch(call)["Description"]))

    @route(f"GET {WIT}/workitems/{{}}")
    @route(f"PATCH {WIT}/workitems/{{}}")
    def one_item(self, call, key):
        record, fields = self.get(key), self.patch(call) if call.body else {}
        self.change(record, fields.get("Title"), fields.get("Description"))
        record.labels = fields["Tags"].split("; ") if "Tags" in fields else record.labels
        if "State" in fields:
            record.column, record.closed = fields["State"], fields["State"] in ("Closed", "Removed")
        return self.item(record)

    @route(f"POST {WIT}/wiql")
    def wiql(self, call):
        tag = re.search(r"CONTAINS '(.*)'$", call.body["query"])
        found = [r for r in self.tickets() if not tag or tag[1].replace("''", "'") in r.labels]
        return {"workItems": [{"id": int(record.key)} for record in found]}

    @route(f"POST {WIT}/workitemsbatch")
    def batch(self, call):
        assert len(call.body["ids"]) <= 200
        return {"value": [self.item(self.get(str(id))) for id in call.body["ids"]]}

    @route(f"GET {WIT}/workItems/{{}}/comments")
    def comments(self, call, key):
        start, said = int(call.query.get("continuationToken", 0)), self.get(key).comments
        page = {"comments": [{"text": comment.body} for comment in said[start : start + PAGE]]}
        return page | ({"continuationToken": start + PAGE} if len(said) > start + PAGE else {})

    @route(f"POST {WIT}/workItems/{{}}/comments")
    def comment(self, call, key):
        return {"id": self.say(self.get(key), call.body["text"]).id}

    def pull(self, record):
        return {
            "pullRequestId": int(record.key),
            "title": record.title,
            "description": record.body,
            "status": "completed" if record.merged else "abandoned" if record.closed else "active",
            "isDraft": record.draft,
            "targetRefName": f"refs/heads/{record.target}",
            "lastMergeSourceCommit": {"commitId": HEAD},
            "labels": [{"name": name} for name in record.labels],
            "reviewers": [{"id": name} for name in record.reviewers],
            "repository": {"id": "repo-id", "project": {"id": "project-id"}},
        } | ({"forkSource": {"name": record.branch}} if record.fork else {})

    def refuse_long(self, fields):
        if len(fields.get("description", "")) > 4000:
            raise Reply(400, {"message": "A description must not be longer than 4000 characters."})

    @route(f"GET {REPO}")
    def repository(self, call):
        return {"id": "repo-id"}

    @route(f"GET {REPO}/pullrequests")
    def list_pulls(self, call):
        found = [
            self.pull(pull) | {"description": pull.body[:400]}
            for pull in self.pulls()
            if f"refs/heads/{pull.branch}" == call.query["searchCriteria.sourceRefName"]
            and (not pull.closed or call.query.get("searchCriteria.status") == "all")
        ]
        return {"value": found}

    @route(f"POST {REPO}/pullrequests")
    def create_pull(self, call):
        new = call.body
        self.refuse_long(new)
        branch, target = (
            new[f"{end}RefName"].split("refs/heads/")[1] for end in ("source", "target")
        )
        if self.has_open_pull(branch):
            return Reply(409, {"message": "TF401179: An active pull request already exists."})
        fields = {"branch": branch, "target": target, "draft": new["isDraft"]}
        return Reply(201, self.pull(self.add(new["title"], new["description"], **fields)))

    @route(f"GET {PULL}")
    @route(f"PATCH {PULL}")
    def one_pull(self, call, key):
        record, fields = self.get(key), call.body or {}
        self.refuse_long(fields)
        self.change(record, fields.get("title"), fields.get("description"))
        if "targetRefName" in fields:
            record.target = fields["targetRefName"].split("refs/heads/")[1]
        return self.pull(record)

    @route(f"POST {PULL}/labels")
    def label(self, call, key):
        self.get(key).labels = list(dict.fromkeys([*self.get(key).labels, call.body["name"]]))
        return call.body

    @route(f"PUT {PULL}/reviewers/{{}}")
    def reviewer(self, call, key, name):
        self.get(key).reviewers = sorted({*self.get(key).reviewers, name})
        return {"id": name}

    @route(f"GET {PULL}/threads")
    def threads(self, call, key):
        threads = {0: {"id": 0, "comments": [{"commentType": "system", "content": "Updated"}]}}
        for comment in self.get(key).comments:
            id = comment.thread or comment.id
            where = comment.line and {
                "filePath": "/calc.py",
                "rightFileStart": {"line": comment.line},
            }
            said = threads.setdefault(id, {"id": id, "threadContext": where, "comments": []})
            author = {"uniqueName": comment.author}
            said["comments"] += [
                {"id": len(said["comments"]) + 1, "content": comment.body, "author": author}
            ]
        return {"value": list(threads.values())}

    @route(f"POST {PULL}/threads")
    @route(f"POST {PULL}/threads/{{}}/comments")
    def reply(self, call, key, thread=None):
        text = (call.body if thread else call.body["comments"][0])["content"]
        return {"id": self.say(self.get(key), text, thread=thread and int(thread)).id}

    @route("GET /acme/_apis/identities")
    def identities(self, call):
        name = call.query["filterValue"]
        return {"value": [{"id": name, "descriptor": name}] if name in PEOPLE else []}

    @route("GET /acme/_apis/accesscontrollists/{}")
    def access(self, call, namespace):
        assert call.query["token"] == "repoV2/project-id/repo-id"
        name = call.query["descriptors"]
        allowed = {"effectiveAllow": 6 if name in ("bot", "writer") else 2}
        return {"value": [{"acesDictionary": {name: {"extendedInfo": allowed}}}]}

    @route(f"GET {APIS}/policy/evaluations")
    def policies(self, call):
        failing = self.get(call.query["artifactId"].rpartition("/project-id/")[2]).failing
        build = {"status": "rejected", "context": {"buildId": 7, "buildDefinitionName": "tests"}}
        return {"value": [{"status": "rejected"}, *([build] if failing else [])]}

    @route(f"GET {PULL}/statuses")
    def statuses(self, call, key):
        states = enumerate(("failed", "succeeded"))
        return {"value": [{"id": id, "state": s, "context": {"name": "lint"}} for id, s in states]}

    @route(f"GET {APIS}/build/builds/7/timeline")
    def timeline(self, call):
        steps = enumerate((("Job", "failed"), ("Task", "succeeded"), ("Task", "failed")))
        return {"records": [{"type": t, "result": r, "log": {"id": id}} for id, (t, r) in steps]}

    @route(f"GET {APIS}/build/builds/7/logs/2")
    def log(self, call):
        return self.failing_log()
