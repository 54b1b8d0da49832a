"""Request files, config and .env."""

import os
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

from fuzz.target import Target, as_windows_saves, saved
from plan_to_pr.core import secrets
from plan_to_pr.core.config_reader import ENV_FILE, REPO_CONFIG, read_settings, setting_names
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.remote import host_of, is_loopback
from plan_to_pr.core.text import printable
from plan_to_pr.pipeline.batch.request_file import read_requests


def read_alike(path: Path, data: bytes, read: Callable[[Path], object]) -> object:
    """What the file holds, or None if it is refused. As Windows saves it, it must be the same."""
    results = []
    for form in filter(None, (data, as_windows_saves(data))):
        try:
            results.append(read(saved(path, form)))
        except UsageError:
            results.append(None)
    assert results[1:] in ([], results[:1])
    return results[0] if results else None


def _requests(path: Path, data: bytes) -> None:
    found = read_alike(path, data, read_requests) or []
    numbers = [number for number, _ in found]
    assert numbers == sorted(set(numbers))
    assert all(text and text == printable(text).strip() for _, text in found)
    assert all(0 < number <= 1 + data.count(b"\n") + data.count(b"\r") for number in numbers)


def request_lines(data: bytes, root: Path) -> None:
    _requests(root / "requests.txt", data)


def request_markdown(data: bytes, root: Path) -> None:
    _requests(root / "requests.md", data)


def request_csv(data: bytes, root: Path) -> None:
    _requests(root / "requests.csv", data)


def _cloned_settings(root: Path, name: str, data: bytes) -> None:
    """Whatever a tracked file says, it runs no program and names no other host."""
    with (
        patch.object(os, "environ", {"XDG_CONFIG_HOME": str(root)}),
        patch.object(secrets, "_known_values", set()),
    ):
        config = read_alike(root / name, data, lambda _: read_settings(root, {name}).config)
    if config:
        assert not config.model.command and not config.checks.wrapper
        assert config.checks.sandbox != "off"
        urls = (config.model.base_url, config.board.url, config.forge.url, config.governance.url)
        assert all(is_loopback(host_of(url)) for url in urls if url)
        assert "\\u0000" not in config.model_dump_json().replace("\\\\", "")


def config_file(data: bytes, root: Path) -> None:
    _cloned_settings(root, REPO_CONFIG, data)


def env_file(data: bytes, root: Path) -> None:
    _cloned_settings(root, ENV_FILE, data)


_REQUESTS = (
    "# March\n- [ ] Add a\n  as CSV\n- [x] Done\n\n1. Add b\nAdd c\n",
    "---\ntags: a\n---\n<!-- a -->\n| Who | Request |\n|---|---|\n| Ann | Add a |\n| Bo | |\n",
    'sep=;\nRequests;;\n\nID;Request;Owner\n1;"Add a; ""b""\nc";Ann\n',
    "```csv\nrequest,type\nAdd a,bug\n```\n",
)
_REQUEST_WORDS = ("request", "sep=", "- ", "• ", "[x] ", "> ", "```", "<!--", *',;\t|"\n\x0c\u2028')
_CONFIG = """base = "main"
commit_subject = "{task}: {title}"
[model]
provider = "openai"
base_url = "http://localhost:1/v1"
price = { input = 1, output = 2 }
[checks]
sandbox = "auto"
copy_ignored = ["a/b"]
projects = [{ path = "web", test = "a" }]
[gates.posture]
scope = "warn"
"""
_ENV = """export PLAN_TO_PR_MODEL__NAME="a" # b
PLAN_TO_PR_FORGE__URL=http://127.0.0.1:1
PLAN_TO_PR_CHECKS__ENV=["A"]
PLAN_TO_PR_GATES__POSTURE__SCOPE=off
GITLAB_HOST='localhost'
"""
_VALUES = ('"off"', '"http://a.invalid"', "@", "[::1]", "2026-01-01", "inf", ".", "__", "=")
_VARIABLES = ["PLAN_TO_PR_" + name.upper().replace(".", "__") for name in setting_names()]

TARGETS = [
    *(Target(c, _REQUESTS, _REQUEST_WORDS) for c in (request_lines, request_markdown, request_csv)),
    Target(
        config_file,
        (_CONFIG, 'board.labels = "a"\n', "lease.minutes = 5\n"),
        (*setting_names(), *_VALUES),
    ),
    Target(env_file, (_ENV, "PLAN_TO_PR_BASE=a\n"), (*_VARIABLES, *_VALUES)),
]
