"""Find a repository's own commands from what it has committed. Nothing is assumed."""

import json
import re
from dataclasses import dataclass

from plan_to_pr.core.checks_config import ChecksConfig
from plan_to_pr.core.text import decode_saved
from plan_to_pr.workspace.dependencies import has_virtualenv
from plan_to_pr.workspace.repository import Repository

_NODE_TOOLS = (
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile", "pnpm install --lockfile-only"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile", "yarn install"),
    ("bun.lock", "bun", "bun install --frozen-lockfile", "bun install --lockfile-only"),
    ("package-lock.json", "npm", "npm ci", "npm install --package-lock-only"),
)


@dataclass(frozen=True)
class Commands:
    setup: str = ""
    test: str = ""
    lint: str = ""
    lock: str = ""

    def listed(self) -> dict[str, str]:
        return {name: command for name, command in vars(self).items() if command}


def resolve_commands(config: ChecksConfig, repo: Repository, commit: str) -> Commands:
    """A configured test command replaces all detection, which might be for another toolchain."""
    found = _Detector(repo, commit).detect() if config.test is None else Commands()
    configured = {name: getattr(config, name) for name in vars(found)}
    return Commands(
        **{name: getattr(found, name) if c is None else c.strip() for name, c in configured.items()}
    )


class _Detector:
    def __init__(self, repo: Repository, commit: str) -> None:
        self.repo = repo
        self.commit = commit
        self.paths = repo.tree(commit)

    def detect(self) -> Commands:
        if found := self._python() or self._node():
            return found
        if "go.mod" in self.paths:
            return Commands(test="go test ./...", lock="go mod tidy")
        if "Cargo.toml" in self.paths:
            return Commands(test="cargo test", lock="cargo update --workspace")
        if "pom.xml" in self.paths:
            return Commands(test="mvn -q -B test")
        if re.search(r"(?m)^test\s*:(?!=)", self._text("Makefile")):
            return Commands(test="make test")
        return Commands()

    def _python(self) -> Commands | None:
        settings = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements-dev.txt")
        markers = {"pytest.ini", "conftest.py", "tests/conftest.py"}
        if not (markers & self.paths.keys() or any("pytest" in self._text(s) for s in settings)):
            return None
        lock = "uv lock" if "uv.lock" in self.paths else ""
        if lock and not has_virtualenv(self.repo.root):
            return Commands(test="uv run pytest -q", lock=lock)
        return Commands(test="pytest -q", lock=lock)

    def _node(self) -> Commands | None:
        try:
            script = json.loads(self._text("package.json"))["scripts"]["test"]
        except (ValueError, KeyError, TypeError):
            return None
        if "no test specified" in str(script):
            return None
        installed = (self.repo.root / "node_modules").is_dir()
        for lock_file, tool, setup, lock in _NODE_TOOLS:
            if lock_file in self.paths:
                # With no set-up to follow, the lock step has to install a new dependency itself.
                lock = "npm install" if installed and tool == "npm" else lock
                return Commands("" if installed else setup, f"{tool} run test", lock=lock)
        return Commands("" if installed else "npm install --no-package-lock", "npm run test")

    def _text(self, path: str) -> str:
        return decode_saved(self.repo.read(self.commit, path)) if path in self.paths else ""
