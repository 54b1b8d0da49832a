"""Trello's REST API."""

from collections import defaultdict

from tests.services.fakes.base import TOKEN, Fake
from tests.services.server import Reply, route

KEY = "fake" + "-key-0123456789"
BOARD_ID = "b" * 24
BOARD = f"/1/boards/{BOARD_ID}"


class FakeTrello(Fake):
    provider, variable, repo = "trello", "TRELLO_TOKEN", "Ab12Cd34"
    title_limit = body_limit = 16_384
    first_key, first_column = 10_000_001, "Ideas"

    def __init__(self):
        self.lists = ["Ideas", "📋 To-Do", "Doing", "Code Review", "Blocked", "Done 🎉"]
        self.labels, self.checklists, self.attached = [], defaultdict(list), defaultdict(list)
        super().__init__()

    @property
    def environment(self):
        return {"TRELLO_TOKEN": TOKEN, "TRELLO_API_KEY": KEY}

    def is_signed_in(self, call):
        expected = f'OAuth oauth_consumer_key="{KEY}", oauth_token="{TOKEN}"'
        return call.headers.get("authorization") == expected

    def unauthorized(self):
        return Reply(401, b"invalid token")

    def missing(self):
        return Reply(400, b"invalid id")

    def state_of(self, record):
        states = (None, "to do", "in progress", "in review", "failed", "done")
        return "done" if record.closed else states[self.lists.index(record.column)]

    def card(self, record):
        return {
            "id": f"{int(record.key):024x}",
            "shortLink": record.key,
            "shortUrl": f"{self.url}/c/{record.key}",
            "name": record.title,
            "desc": record.body,
            "closed": record.closed,
            "idList": f"list{self.lists.index(record.column)}",
            "labels": [{"name": name} for name in record.labels],
        }

    def newest(self, call, entries):
        older = [
            entry for entry in reversed(entries) if entry["id"] < call.query.get("before", "g")
        ]
        return older[: min(int(call.query.get("limit", 50)), 1000)]

    @route("GET /1/boards/Ab12Cd34")
    def board(self, call):
        roles = {"bot": "normal" if self.can_push else "observer", "reader": "observer"}
        memberships = [{"idMember": name, "memberType": role} for name, role in roles.items()]
        return {"id": BOARD_ID, "name": "Roadmap", "memberships": memberships}

    @route("GET /1/members/me")
    def account(self, call):
        return {"id": "bot"}

    @route("GET /1/members/me/boards")
    def boards(self, call):
        return [{"name": "Roadmap", "shortLink": self.repo, "lists": self.open_lists(call)}]

    @route(f"GET {BOARD}/lists")
    def open_lists(self, call):
        return [
            {"id": f"list{number}", "name": name, "closed": False, "pos": number}
            for number, name in enumerate(self.lists)
        ]

    @route(f"GET {BOARD}/cards")
    def cards(self, call):
        everything = call.query.get("filter") == "all"
        return self.newest(
            call, [self.card(r) for r in self.tickets() if everything or not r.closed]
        )

    @route("POST /1/cards")
    def create(self, call):
        column = self.lists[int(call.body["idList"][4:])]
        return self.card(self.add(call.body["name"], call.body["desc"], column=column))

    @route("GET /1/cards/{}")
    @route("PUT /1/cards/{}")
    def one(self, call, key):
        record, fields = self.get(key), call.body or {}
        self.change(record, fields.get("name"), fields.get("desc"))
        record.closed = fields.get("closed", record.closed)
        if "idList" in fields:
            record.column = self.lists[int(fields["idList"][4:])]
        return self.card(record)

    @route(f"GET {BOARD}/labels")
    def board_labels(self, call):
        return [{"id": str(n), "name": name, "color": "sky"} for n, name in enumerate(self.labels)]

    @route("POST /1/labels")
    def create_label(self, call):
        assert call.body["idBoard"] == BOARD_ID
        self.labels.append(call.body["name"])
        return self.board_labels(call)[-1]

    @route("POST /1/cards/{}/idLabels")
    def add_label(self, call, key):
        if (name := self.labels[int(call.body["value"])]) in self.get(key).labels:
            return Reply(400, b"that label is already on the card")
        self.get(key).labels.append(name)
        return []

    @route("GET /1/cards/{}/actions")
    def comments(self, call, key):
        said = [{"id": f"{c.id:024x}", "data": {"text": c.body}} for c in self.get(key).comments]
        return self.newest(call, said)

    @route("POST /1/cards/{}/actions/comments")
    def comment(self, call, key):
        return {"id": self.say(self.get(key), call.body["text"]).id}

    @route("GET /1/cards/{}/attachments")
    @route("POST /1/cards/{}/attachments")
    def attachments(self, call, key):
        self.attached[key] += [call.body] if call.body else []
        return call.body or self.attached[key]

    @route("GET /1/cards/{}/checklists")
    def card_checklists(self, call, key):
        return self.checklists[key]

    @route("POST /1/cards/{}/checklists")
    def create_checklist(self, call, key):
        self.checklists[key].append({"id": f"of{key}", "name": call.body["name"], "checkItems": []})
        return self.checklists[key][-1]

    @route("POST /1/checklists/of{}/checkItems")
    def create_entry(self, call, key):
        state = "complete" if call.body["checked"] else "incomplete"
        entry = {"id": str(next(self.ids)), "name": call.body["name"], "state": state}
        self.checklists[key][-1]["checkItems"].append(entry)
        return entry

    @route("PUT /1/cards/{}/checkItem/{}")
    def tick(self, call, key, id):
        (entry,) = (e for e in self.checklists[key][-1]["checkItems"] if e["id"] == id)
        entry["state"] = call.body["state"]
        return entry
