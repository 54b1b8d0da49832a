from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.services import installed
from tests.services.fakes.azure import FakeAzure
from tests.services.fakes.clickup import FakeClickUp
from tests.services.fakes.github import FakeGitHub
from tests.services.fakes.gitlab import FakeGitLab
from tests.services.fakes.trello import FakeTrello
from tests.services.gitea_proxy import RealGitea
from tests.services.gitea_server import running_gitea
from tests.services.openapi import assert_conforms
from tests.services.server import FAULTS

FAKES = {f.provider: f for f in (FakeGitHub, FakeGitLab, FakeAzure, FakeTrello, FakeClickUp)}
FORGES = ("github", "gitea", "gitlab", "azure")
BOARDS = (*FORGES, "trello", "clickup")


def with_faults(names):
    """The real Gitea is slow, so it gets only the first, which is three faults in turn."""
    return [(name, fault) for name in names for fault in FAULTS[: 1 if name == "gitea" else None]]


@pytest.fixture(scope="session")
def gitea():
    with running_gitea(installed.gitea_program()) as server:
        yield server


@contextmanager
def service_named(request, name, **options):
    real = name == "gitea"
    service = RealGitea(request.getfixturevalue("gitea"), **options) if real else FAKES[name]()
    with closing(service):
        yield service
    if name == "github" and installed.OPENAPI.exists():
        assert_conforms(service)


@pytest.fixture
def start(request):
    """Starts a service by its provider's name."""
    with ExitStack() as stack:
        yield lambda name, **options: stack.enter_context(service_named(request, name, **options))


@pytest.fixture(params=BOARDS)
def board(request, start):
    return start(request.param)


@pytest.fixture(params=FORGES)
def forge(request, start):
    return start(request.param, with_commit=True)


@pytest.fixture
def github(start):
    return start("github")
