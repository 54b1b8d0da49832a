"""What `.ci/install-services` provides. Where it is missing, tests skip; in CI they fail."""

import os
from pathlib import Path

import pytest

from tests.support.tools import require_tool

_TOOLS = Path(__file__).parents[2] / ".tools"
_INSTALL = "run .ci/install-services"
OPENAPI = _TOOLS / "github-openapi.json"


def gitea_program():
    return require_tool("gitea", install=_INSTALL, folders=[_TOOLS / "gitea" / "bin"])


def require_openapi():
    if not OPENAPI.exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"GitHub's OpenAPI description is not installed: {_INSTALL}")
