"""What `.ci/install-services` provides."""

import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"
OPENAPI = TOOLS / "github-openapi.json"
GITEA = Path(
    shutil.which("gitea", path=TOOLS / "gitea" / "bin")
    or shutil.which("gitea")
    or TOOLS / "gitea/bin/gitea"
)


def require(path):
    if not path.exists():
        reason = f"{path.name} is not installed: run .ci/install-services"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
