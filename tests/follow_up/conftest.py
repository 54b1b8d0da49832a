import shutil
from contextlib import ExitStack, closing
from functools import cache

import pytest

from tests.follow_up.people import Origin, executed, host
from tests.services.conftest import FAKES
from tests.support.world import World


@pytest.fixture
def start():
    """A fake by its name. That it conforms to the service is for tests/services to check."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(closing(FAKES[name]()))


@pytest.fixture
def origin(world):
    return Origin(world)


def push_to_origin(world):
    """By a name that is the same in every copy, since the approval covers it."""
    world.git(
        "config", "--global", f"url.{world.folder}/origin.git.insteadOf", "file:///origin.git"
    )
    world.git("remote", "set-url", "origin", "file:///origin.git")
    world.configure(forge__push="true")


@pytest.fixture(scope="session")
def executed_stack(tmp_path_factory, launcher):
    @cache
    def build(tickets):
        world = World(tmp_path_factory.mktemp("stack"), launcher).create()
        world.add_origin()
        push_to_origin(world)
        executed(world, tickets).run("clean")
        return world

    return build


@pytest.fixture
def stack(world, executed_stack):
    """Makes the world a copy of one with that many PRs on the local forge, and on an origin."""

    def copy(tickets):
        built = executed_stack(tickets)
        for name in ("repo", "origin.git", "model"):
            shutil.rmtree(world.folder / name, ignore_errors=True)
            shutil.copytree(built.folder / name, world.folder / name)
        push_to_origin(world)
        world.plan_id = built.plan_id
        return world

    return copy


@pytest.fixture
def github(world, start):
    return host(world, start("github"))
