"""The variables that the repository's commands get: a toolchain's, and those that are named."""

import os
import re
from collections.abc import Mapping, Sequence

from plan_to_pr.core.checks_config import is_our_key
from plan_to_pr.core.secrets import is_secret_name, redact

# A list of what may pass, since an ordinary name such as DATABASE_URL can lead to real data.
_TOOLCHAIN = re.compile(
    r"""
    PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|CC|CXX|(?:C|CXX|CPP|LD)FLAGS|CPATH
    |(?:DYLD_|LD_)?LIBRARY_PATH|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR|VIRTUAL_ENV|JAVA_HOME|M2_HOME
    |GO(?:ROOT|PATH|BIN|FLAGS|PROXY|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN|MODCACHE)|RUSTFLAGS
    |XDG_(?:CONFIG|DATA|CACHE)_HOME|PRE_COMMIT_HOME|PLAYWRIGHT_BROWSERS_PATH|GIT_CONFIG_NOSYSTEM
    |(?:HTTPS?|ALL|NO)_PROXY|\w*(?:SSL_CERT_(?:FILE|DIR)|CA_BUNDLE|SSL_CAINFO)
    |(?:LC|PYENV|PIP|UV|POETRY|CONDA|NVM|NODE|NPM_CONFIG|PNPM|YARN|BUN|COREPACK|VOLTA|FNM|CARGO
        |RUSTUP|CGO|MAVEN|GRADLE|ASDF|MISE|RBENV|GEM|BUNDLE|DOTNET|NIX)_\w+|PYTHON\w+
    """,
    re.VERBOSE | re.IGNORECASE,
)


def command_variables(named: Sequence[str], available: Mapping[str, str]) -> dict[str, str]:
    """`available` is the environment with the checkout's .env; only named ones come from there."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if _TOOLCHAIN.fullmatch(name) and not is_secret_name(name)
        if name in ("PATH", "HOME") or redact(value) == value
    }
    # It would have uv install into the user's environment.
    variables.pop("UV_PROJECT_ENVIRONMENT", None)
    # Bytecode would land in the user's packages, and goes stale within one second's edits.
    variables |= {"PYTHONDONTWRITEBYTECODE": "1", "CI": "true", "NO_COLOR": "1"}
    variables |= {"POETRY_VIRTUALENVS_IN_PROJECT": "true"}
    ours = [value for name, value in available.items() if is_our_key(name) and is_secret_name(name)]
    for name in named:
        value = available.get(name)
        if value is not None and not any(key in value for key in ours if len(key) >= 8):
            variables[name] = value
    return variables
