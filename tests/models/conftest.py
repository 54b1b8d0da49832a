import pytest

from tests.support.model_servers import GeminiServer, OpenAIServer


@pytest.fixture
def gemini():
    with GeminiServer() as server:
        yield server


@pytest.fixture
def openai():
    with OpenAIServer() as server:
        yield server
