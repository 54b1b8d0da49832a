"""config.toml and .env as flat tables, before anything is known of their keys."""

import io
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dotenv

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.saved import read_text, unfenced


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return dict(_flatten(_parse_toml(read_text(path))))
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}.",
            'Correct that line. Text goes in straight quotes, as in name = "value".',
        ) from None


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        # Text pasted from a page or a chat brings no-break spaces, and the fence around it.
        return tomllib.loads(unfenced(text).replace("\xa0", " "))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def read_env_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    # No interpolation: ${OTHER_KEY} would let a cloned file collect the user's variables.
    stream = io.StringIO(read_text(path))
    values = dotenv.dotenv_values(stream=stream, interpolate=False)
    return {name.upper(): value for name, value in values.items() if value is not None}
