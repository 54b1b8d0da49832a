"""Programs that some tests need. A missing one skips visibly, and fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

THOROUGH = bool(os.environ.get("THOROUGH"))
thorough = pytest.mark.skipif(not THOROUGH, reason="slow: run `make thorough`")


def require_tool(*names, install, folders=()):
    """The path of the first of `names` found on PATH, or else in `folders`."""
    search = os.pathsep.join([os.environ.get("PATH", ""), *map(str, folders)])
    for name in names:
        if found := shutil.which(name, path=search):
            return Path(found)
    message = f"{names[0]} is not installed: {install}"
    if os.environ.get("CI"):
        pytest.fail(f"{message} (in CI, a skip is a failure)", pytrace=False)
    pytest.skip(message)
