import pytest

from tests.harness.hooks import Hooks


@pytest.fixture
def hooks(world):
    return Hooks(world)
