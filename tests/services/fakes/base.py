"""The state that every fake keeps, and what people can do to it behind the API."""

import itertools
from dataclasses import dataclass, field

from tests.services.server import Reply, Server

TOKEN = "fake" + "-token-0123456789"
# Small, so that every list has a second page.
PAGE = 2
HEAD = "a" * 40
PEOPLE = {"bot": 1, "writer": 2, "reader": 3, "stranger": 4}


@dataclass
class Comment:
    id: int
    author: str
    body: str
    thread: int | None = None
    line: int | None = None


@dataclass
class Record:
    """A ticket, or a PR if it has a branch."""

    key: str
    title: str
    body: str
    labels: list = field(default_factory=list)
    closed: bool = False
    column: str | None = None
    comments: list = field(default_factory=list)
    branch: str | None = None
    target: str | None = None
    draft: bool = False
    merged: bool = False
    fork: bool = False
    reviewers: list = field(default_factory=list)
    failing: str | None = None


class Fake(Server):
    repo = "acme/app"
    first_key = 1
    first_column = None
    body_limit = None

    def __init__(self):
        self.records, self.ids = {}, itertools.count(1000)
        self.can_push = True
        super().__init__()

    @property
    def environment(self):
        return {self.variable: TOKEN}

    def handle(self, call):
        if not self.is_signed_in(call):
            return self.unauthorized()
        return self.dispatch(call, call.path) or self.missing()

    def unauthorized(self):
        return Reply(401, {"message": "Bad credentials"})

    def missing(self):
        return Reply(404, {"message": "Not Found"})

    def add(self, title, body, **fields):
        key = str(self.first_key + len(self.records))
        self.require_fit(title, body)
        self.records[key] = Record(key, title, body, **{"column": self.first_column, **fields})
        return self.records[key]

    def change(self, record, title, body):
        self.require_fit(title or "", body or "")
        record.title, record.body = title or record.title, body or record.body

    def require_fit(self, title, body):
        if len(title) > self.title_limit or len(body) > (self.body_limit or len(body)):
            raise Reply(422, {"message": "Too long", "documentation_url": ""})

    def get(self, key):
        if not self.records.get(key):
            raise self.missing()
        return self.records[key]

    def say(self, record, body, author="bot", **details):
        record.comments.append(Comment(next(self.ids), author, body, **details))
        return record.comments[-1]

    def has_open_pull(self, branch):
        return any(p.branch == branch and not p.closed and not p.fork for p in self.pulls())

    def page(self, call, items):
        """The page, and the next one's number if there is one."""
        number = int(call.query.get("page", 1))
        more = len(items) > number * PAGE
        return items[(number - 1) * PAGE : number * PAGE], number + 1 if more else None

    # What the contract suite sees and does. The real Gitea has the same methods.

    def tickets(self):
        return [record for record in self.records.values() if record and not record.branch]

    def pulls(self):
        return [record for record in self.records.values() if record and record.branch]

    def state_of(self, record):
        return record.column or ("done" if record.closed else self.state_label(record))

    def state_label(self, record):
        (state,) = {"in progress", "in review", "failed"} & set(record.labels) or {"to do"}
        return state

    def person_files(self, title, body, labels=()):
        return self.add(title, body, labels=list(labels)).key

    def person_edits(self, key, **fields):
        vars(self.records[key]).update(fields)

    def person_deletes(self, key):
        self.records[key] = None

    def person_pushes(self, branch):
        pass

    def person_merges(self, key):
        self.person_edits(key, closed=True, merged=True)

    def person_comments(self, key, author, body, line=None):
        self.say(self.records[key], body, author, line=line)

    def ci_fails(self, key, log):
        """One check named `tests` fails, beside one that passes."""
        self.records[key].failing = log

    def failing_log(self):
        return next(pull.failing for pull in self.pulls() if pull.failing).encode()
