import itertools
import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.follow_up.conftest import start  # noqa: F401
from tests.support import replies
from tests.support.world import World

ONE = replies.ticket("T1", replies.task("T1.1", create=["a.py"], uses=["calc.py"]))
TWO_TASKS = replies.ticket(
    "T1",
    replies.task("T1.1", create=["a.py"], uses=["calc.py"]),
    replies.task("T1.2", create=["b.py"]),
)


def ask_for(world, *requests):
    """A request file. Each request gets the one-ticket plan."""
    world.model.will_say("plan", replies.plan(ONE))
    world.model.will_say("code T1.1", replies.file("a.py", "A = 1\n"))
    (world.folder / "requests.txt").write_text("\n".join(requests))
    return "--requests", str(world.folder / "requests.txt")


def batch(world, *flags, **options):
    return world.run("batch", "--json", *flags, **options).json


def subjects(items):
    return [(item["plan"], item["ticket"]) for item in items]


@dataclass
class Fleet:
    """A bare origin, and the machines that clone it."""

    world: World
    origin: Path
    numbers: itertools.count = field(default_factory=itertools.count)

    def clone(self):
        """Shallow, as CI makes them."""
        path = self.world.folder / f"clone{next(self.numbers)}"
        self.world.git("clone", "--depth=1", "--template=", self.origin.as_uri(), path)
        return path

    def git(self, *args):
        return self.world.git(*args, cwd=self.origin)

    def refs(self, under):
        return self.git("for-each-ref", "--format=%(refname)", under).split()

    def ticket_branches(self):
        return [ref for ref in self.refs("refs/heads/plan-to-pr") if not ref.endswith("/plan")]

    @property
    def lease(self):
        return f"refs/plan-to-pr/{self.world.plan_id}/lease"

    def lease_to_another(self, until="2999-01-01T00:00:00Z"):
        """The shell command by which another runner's lease appears."""
        terms = {"run": "other", "holder": "Runner Two", "expires_at": until}
        commit = self.git("commit-tree", "main^{tree}", "-m", "Lease", "-m", json.dumps(terms))
        return f"git -C {self.origin} update-ref {self.lease} {commit}"

    def use(self, service):
        for kind in ("board", "forge"):
            place = {"provider": service.provider, "url": service.url, "repo": service.repo}
            self.world.configure(**{f"{kind}__{key}": value for key, value in place.items()})
        self.world.env |= service.environment


@pytest.fixture
def github(start):  # noqa: F811
    return start("github")


@pytest.fixture
def fleet(world):
    world.configure(forge__push="true")
    return Fleet(world, world.add_origin())
