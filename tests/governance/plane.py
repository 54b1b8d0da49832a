"""A running control plane as its users reach it."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

import httpx2
import pytest

from plan_to_pr.control_plane.database import Database
from plan_to_pr.core.spend import CallKey, CallRecord, Usage

only_sqlite = pytest.mark.parametrize("place", ["sqlite"], indirect=True)


@dataclass
class Plane:
    url: str
    http: httpx2.Client
    database: Database
    operator_token: str
    agent_token: str

    def send(self, method, path, token, expect, body=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = self.http.request(method, path, json=body, headers=headers)
        assert response.status_code == expect, response.text
        return response.json() if response.content else None

    def agent(self, path, expect=200, token=None, **body):
        return self.send("POST", f"/v1{path}", token or self.agent_token, expect, body)

    def order(self, path, expect=204, **body):
        method = "PUT" if path.endswith("/budget") else "POST"
        return self.send(method, f"/v1/operator{path}", self.operator_token, expect, body)

    def read(self, path, expect=200):
        return self.send("GET", f"/v1/operator{path}", self.operator_token, expect)

    def new_token(self, name, role="agent"):
        return self.order("/tokens", 201, role=role, name=name)

    def runs(self, agent="default"):
        return self.read(f"/agents/{agent}/runs")["items"]

    def form_key(self, page="/"):
        return re.search(r'name="csrf" value="(\w+)"', self.http.get(page).text)[1]

    def sign_in(self, token=None):
        form = {"token": token or self.operator_token, "csrf": self.form_key("/sign-in")}
        return self.http.post("/sign-in", data=form)

    def submit(self, path, **form):
        return self.http.post(path, data={"csrf": self.form_key(), **form})


def model_call(usd=0.25, estimated=False):
    return CallRecord(
        number=1,
        at=datetime.now(UTC),
        key=CallKey(stage="code"),
        model="small-model",
        seconds=1.5,
        usage=Usage(input_tokens=1200, output_tokens=300, estimated=estimated),
        usd=usd,
        reply="def private(): ...",
    )


def govern(world, url, token):
    world.configure(governance__url=url, governance_token=token)


def snapshot(world):
    """Every model call, and every file of the checkout, its git folder and the cache."""
    places = (world.repo, world.home / ".cache")
    files = {p: p.read_bytes() for place in places for p in place.rglob("*") if p.is_file()}
    return world.model.calls, files
