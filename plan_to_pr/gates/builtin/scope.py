"""scope: a change does not rewrite its own examiners unless the approved plan lists them."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from plan_to_pr.core.paths import LOCK_FILES, file_name
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.patterns import matches
from plan_to_pr.gates.script import run_on_change

_EXAMINERS = (
    *(".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/", ".circleci/"),
    *(".gitlab-ci.y*ml", ".gitlab/ci/", ".buildkite/", ".woodpecker*", ".ci/", "jenkinsfile"),
    *("azure-pipelines*", "bitbucket-pipelines.yml", ".travis.yml", ".drone.yml", "codeowners"),
    *(".pre-commit-config.y*ml", ".husky/", ".githooks/", "*lefthook*.y*ml", ".lintstagedrc*"),
    *(".claude/settings*.json", ".claude/hooks/", ".gemini/settings.json", ".cursor/hooks*"),
    *(".plan-to-pr/", "makefile", "justfile", "taskfile.y*ml", "noxfile.py", "tox.ini"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", "ruff.toml", ".ruff.toml", "mypy.ini", ".flake8"),
    *("*pylintrc", "pyrightconfig.json", ".coveragerc", "*codecov.y*ml", ".eslintrc*", ".nycrc*"),
    *(".eslintignore", "eslint.config.*", "jest.config.*", "vitest.config.*", ".mocharc*"),
    *("playwright.config.*", "biome.json*", "tsconfig*.json", ".prettierrc*", ".prettierignore"),
    *(".golangci.*", "*clippy.toml", ".rubocop.yml", "phpunit.xml*", "checkstyle.xml"),
)
_TOOLS = ("pytest", "ruff", "mypy", "pyright", "coverage", "pylint", "black", "tox", "poe")
_PACKAGE_KEYS = ("jest", "mocha", "ava", "eslintConfig", "husky", "lint-staged", "simple-git-hooks")
_CHECK_SCRIPT = re.compile(r"(?:pre|post)?(?:test|lint|check|type|unit|cov|prepare|ci)")
_CHECK_TEXT = {
    "setup.cfg": re.compile(r"(?m)^\[(?:tool:pytest|flake8|mypy|coverage).*(?:\n(?!\[).*)*"),
    "conftest.py": re.compile(
        r"\bcollect_ignore.*|\bpytest_(?:ignore_collect|collection_modifyitems|runtest_makereport"
        r"|sessionfinish|pyfunc_call)\b"
    ),
}


def judge(change: Change) -> Iterator[Finding]:
    planned = change.intent.planned
    if planned is None:
        yield Finding("there is no plan to hold the change against", result="uncertain")
        return
    for path in change.paths:
        name = file_name(path)
        if path in planned or name in LOCK_FILES:
            continue
        before, after = (_check_settings(name, s.text(path)) for s in (change.before, change.after))
        if matches(_EXAMINERS, path.lower()) or before != after:
            rule = "configures CI, hooks or checks, and the approved plan does not list it"
            yield Finding(f"{path} {rule}: leave those settings as they were", path)
        else:
            yield Finding(f"{path} is not in the plan", path, "pass")


def _check_settings(name: str, text: str) -> list[object]:
    """The part of a shared file that steers checks. A new dependency is no such part."""
    with suppress(ValueError, AttributeError):
        if name == "pyproject.toml":
            return list(filter(None, map(tomllib.loads(text).get("tool", {}).get, _TOOLS)))
        if name == "package.json":
            package = json.loads(text)
            scripts = [s for s in package.get("scripts", {}).items() if _CHECK_SCRIPT.match(s[0])]
            return [*sorted(scripts), *filter(None, map(package.get, _PACKAGE_KEYS))]
    return list(map(str.strip, _CHECK_TEXT[name].findall(text))) if name in _CHECK_TEXT else []


if __name__ == "__main__":
    run_on_change(judge)
