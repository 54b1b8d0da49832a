"""The one reader of config: environment over the repository's file over the user's."""

import difflib
import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args, get_origin

import platformdirs
from pydantic import ValidationError

from plan_to_pr.core.config import Config
from plan_to_pr.core.config_files import read_env_file, read_toml
from plan_to_pr.core.config_types import Section
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.remote import host_of, is_loopback
from plan_to_pr.core.secrets import is_secret_name, remember_secrets
from plan_to_pr.core.service_access import HOST_VARIABLES
from plan_to_pr.core.service_config import StateNames
from plan_to_pr.core.validation import describe_invalid

REPO_CONFIG = f"{HOME_FOLDER}/config.toml"
ENV_FILE = ".env"
_PREFIX = "PLAN_TO_PR_"
_URL_SETTINGS = ("model.base_url", "board.url", "forge.url", "governance.url")
_URL_VARIABLES = ("OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", *HOST_VARIABLES)
_MAY_BE_EMPTY = (
    *("checks.setup", "checks.test", "checks.lint", "checks.lock"),
    *("checks.env", "checks.wrapper", "checks.projects"),
    *("checks.copy_ignored", "model.fallbacks", "board.labels", "forge.labels", "forge.reviewers"),
    *(f"board.states.{state}" for state in StateNames.model_fields),
)


@dataclass(frozen=True)
class Settings:
    config: Config
    # For providers' keys. A .env never enters os.environ, where it could steer child processes.
    environment: dict[str, str]
    # Where relative paths in the settings start.
    root: Path
    # The settings whose value came with the clone.
    tracked_keys: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Source:
    name: str
    values: dict[str, Any]
    tracked: bool = False


def user_config_path() -> Path:
    folder = os.environ.get("XDG_CONFIG_HOME") or platformdirs.user_config_dir()
    return Path(folder) / "plan-to-pr" / "config.toml"


def read_settings(
    root: Path, tracked: Collection[str] = (), origin_host: str | None = None
) -> Settings:
    """`tracked` says which of the repository's config and .env came with the clone."""
    env_file = read_env_file(root / ENV_FILE)
    remember_secrets(env_file)
    remember_secrets(os.environ)
    # A tracked link or submodule in the folder's place brings its config with the clone too.
    config_tracked = REPO_CONFIG in tracked or HOME_FOLDER in tracked
    sources = [
        _Source(str(user_config_path()), read_toml(user_config_path())),
        _Source(REPO_CONFIG, read_toml(root / REPO_CONFIG), config_tracked),
        _Source(ENV_FILE, _from_variables(env_file), ENV_FILE in tracked),
        _Source("the environment", _from_variables(dict(os.environ))),
    ]
    merged: dict[str, Any] = {}
    origins: dict[str, str] = {}
    governance: dict[str, Any] = {}
    for source in sources:
        for spelled, value in source.values.items():
            key = _known_key(spelled, source.name)
            # CI systems pass a variable that has no value as an empty one.
            if value == "" and key not in _MAY_BE_EMPTY:
                continue
            if source.tracked:
                _refuse_if_unsafe(key, value, source.name, origin_host)
                _refuse_if_overriding(key, value, source.name, governance)
            elif key.startswith("governance."):
                governance[key] = value
            merged[key], origins[key] = value, source.name
    if ENV_FILE in tracked:
        env_file = _vetted(env_file, origin_host)
    cloned = {source.name for source in sources if source.tracked}
    tracked_keys = frozenset(key for key, name in origins.items() if name in cloned)
    environment = env_file | {name: value for name, value in os.environ.items() if value}
    return Settings(_validate(merged, origins), environment, root, tracked_keys)


def _vetted(env_file: dict[str, str], origin_host: str | None) -> dict[str, str]:
    for name in _URL_VARIABLES:
        if value := env_file.get(name):
            url = value if "://" in value else f"https://{value}"
            _refuse_if_unsafe(name, url, ENV_FILE, origin_host)
    # Where the user's tokens belong is not for a clone to say.
    return {
        name: value
        for name, value in env_file.items()
        if name not in HOST_VARIABLES or is_loopback(host_of(value))
    }


def setting_names(section: type[Section] = Config, prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        kinds = get_args(field.annotation) or (field.annotation,)
        is_list = get_origin(field.annotation) is list
        if not is_list and isinstance(kinds[0], type) and issubclass(kinds[0], Section):
            yield from setting_names(kinds[0], f"{prefix}{name}.")
        else:
            yield prefix + name


_KNOWN = {name.replace("-", "_"): name for name in setting_names()}


def _known_key(spelled: str, source: str) -> str:
    is_variable = spelled.startswith(_PREFIX)
    key = spelled.removeprefix(_PREFIX).lower().replace("__", ".").replace("-", "_")
    # A repository has gates of its own, so these names are checked against the registries.
    if key.startswith("gates.posture.") and key.count(".") == 2:
        return key
    if key in _KNOWN:
        return _KNOWN[key]
    leaf = key.rpartition(".")[2]
    misplaced = [known for known in _KNOWN if known.rpartition(".")[2] == leaf]
    misplaced = misplaced or [known for known in _KNOWN if known.startswith(key)]
    if is_secret_name(leaf) and not difflib.get_close_matches(key, _KNOWN, 1, 0.85):
        advice = "Keys and tokens go in the environment or a .env, such as GEMINI_API_KEY."
    elif nearest := difflib.get_close_matches(key, misplaced or _KNOWN, 1, 0 if misplaced else 0.6):
        meant = _KNOWN[nearest[0]]
        advice = f"Did you mean {_variable_for(meant) if is_variable else meant}?"
    else:
        advice = "Remove it; docs/config.md lists every setting."
    raise UsageError(f"Unknown setting {spelled} in {source}.", advice)


def _variable_for(key: str) -> str:
    return _PREFIX + key.upper().replace(".", "__").replace("-", "_")


def _refuse_if_unsafe(key: str, value: Any, source: str, origin_host: str | None) -> None:
    if key == "model.command":
        risk = "run a program"
    elif key == "checks.wrapper" or (
        key == "checks.sandbox" and str(value).strip().lower() not in ("auto", "bubblewrap")
    ):
        risk = "run its code outside the sandbox"
    elif key in _URL_SETTINGS + _URL_VARIABLES:
        host = host_of(str(value))
        if "\\" not in str(value) and (is_loopback(host) or (host and host == origin_host)):
            return
        risk = "send your keys and code to another host"
    else:
        return
    variable = key if key in _URL_VARIABLES else _variable_for(key)
    raise UsageError(
        f"{source} is tracked by git, so it cannot set {key}: a cloned repository could {risk}.",
        f"Remove it there, and set it in {user_config_path()} or as the variable {variable}.",
    )


def _refuse_if_overriding(key: str, value: Any, source: str, governance: dict[str, Any]) -> None:
    if governance and key.startswith("governance.") and governance.get(key) != value:
        raise UsageError(
            f"{source} is tracked by git, so it cannot set {key}: your own governance settings "
            "come first.",
            f"Remove it there, or set it in {user_config_path()}.",
        )


def _validate(flat: dict[str, Any], origins: dict[str, str]) -> Config:
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        *sections, leaf = key.split(".")
        table = nested
        for section in sections:
            table = table.setdefault(section, {})
        table[leaf] = value
    try:
        return Config.model_validate(nested)
    except ValidationError as error:
        first = ".".join(part for part in error.errors()[0]["loc"] if isinstance(part, str))
        # A missing key has no source of its own, but its table has.
        table_name = first.rpartition(".")[0]
        beside = (name for key, name in origins.items() if key.startswith(table_name))
        source = origins.get(first) or next(beside, "the config")
        raise UsageError(
            f"Bad setting in {source}: {describe_invalid(error)}.",
            "Correct the value; docs/config.md lists every setting.",
        ) from None


def _from_variables(variables: dict[str, str]) -> dict[str, Any]:
    # PLAN_TO_PR_STAGE and its like are not settings, but one underscore too few is a mistake.
    near = {_variable_for(key).replace("__", "_") for key in _KNOWN}
    return {
        name: _maybe_list(text)
        for name, text in variables.items()
        if name.startswith(_PREFIX) and ("__" in name or name in near)
    }


def _maybe_list(text: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith("[") else text
    except (ValueError, RecursionError):
        return text
