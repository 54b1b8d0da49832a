import pytest

from tests.follow_up.people import Origin, host
from tests.services.conftest import start  # noqa: F401


@pytest.fixture
def origin(world):
    return Origin(world)


@pytest.fixture
def pushing(world):
    """The local forge, with its branches on an origin."""
    world.add_origin()
    world.configure(forge__push="true")


@pytest.fixture
def github(world, start):  # noqa: F811
    return host(world, start("github"))
