"""Find a repository's own commands from what it has committed. Nothing is assumed."""

import json
import re
from dataclasses import dataclass, replace

from plan_to_pr.core.checks_config import ChecksConfig, SubProject
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.text import decode_saved
from plan_to_pr.workspace.dependencies import has_virtualenv
from plan_to_pr.workspace.repository import Repository

_NODE_TOOLS = (
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile", "pnpm install --lockfile-only"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile", "yarn install"),
    ("bun.lock", "bun", "bun install --frozen-lockfile", "bun install --lockfile-only"),
    ("bun.lockb", "bun", "bun install --frozen-lockfile", "bun install"),
    ("package-lock.json", "npm", "npm ci", "npm install --package-lock-only"),
)
_PROJECT_FILE = re.compile(
    r"((?:[^/]+/){1,2})(package\.json|pyproject\.toml|go\.mod|Cargo\.toml|pom\.xml)"
)
_NOT_A_PROJECT = re.compile(
    r"(?:^|/)(?:\.|(?:examples?|samples?|docs?|tests?|e2e|fixtures|testdata|templates?|vendor"
    r"|third_party|node_modules|benchmarks?|fuzz)/)"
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
    """Those of the repository's root."""
    return _resolve(config, _Detector(repo, commit, ""))


def resolve_projects(config: ChecksConfig, repo: Repository, commit: str) -> dict[str, Commands]:
    """Each folder's commands. The root comes first, as ""."""
    found = {"": resolve_commands(config, repo, commit)}
    for project in config.projects:
        if project.path in found:
            raise UsageError(f"checks.projects names {project.path} twice.", "Keep one of them.")
        found[project.path] = _resolve(project, _Detector(repo, commit, project.path))
    if config.projects or config.test is not None:
        return found
    paths = repo.tree(commit)
    for match in filter(None, map(_PROJECT_FILE.fullmatch, paths)):
        folder, manifest = match.groups()
        # A root of the same kind is a workspace, whose own command covers its members.
        if (manifest in paths and found[""].test) or _NOT_A_PROJECT.search(folder):
            continue
        nested = any(folder.startswith(f"{other}/") for other in found)
        if not nested and (commands := _Detector(repo, commit, folder[:-1]).detect()).test:
            found[folder[:-1]] = commands
    return found


def _resolve(config: ChecksConfig | SubProject, detector: "_Detector") -> Commands:
    found = detector.detect() if config.test != "" else Commands()
    if config.test:
        # Beside a configured test command, what is detected might be for another toolchain.
        same_tool = found.test.split()[:1] == config.test.split()[:1]
        found = replace(found, lint="") if same_tool else Commands()
    configured = {name: getattr(config, name) for name in vars(found)}
    return Commands(
        **{name: getattr(found, name) if c is None else c.strip() for name, c in configured.items()}
    )


class _Detector:
    def __init__(self, repo: Repository, commit: str, folder: str) -> None:
        self.repo, self.commit, self.checkout = repo, commit, repo.root / folder
        self.prefix = f"{folder}/" if folder else ""
        inside = (path for path in repo.tree(commit) if path.startswith(self.prefix))
        self.paths = {path.removeprefix(self.prefix) for path in inside}

    def detect(self) -> Commands:
        if runner := self._pytest():
            return self._python(runner)
        if found := self._node():
            return found
        if "go.mod" in self.paths:
            return Commands("go mod download", "go test ./...", lock="go mod tidy")
        if "Cargo.toml" in self.paths:
            test = "cargo test --no-fail-fast"
            return Commands("cargo fetch", test, lock="cargo update --workspace")
        if "pom.xml" in self.paths:
            return Commands("mvn -q -B dependency:go-offline", "mvn -B test")
        targets = re.findall(r"(?m)^(test|lint)\s*:(?!=)", self._text("Makefile"))
        if "test" in targets:
            return Commands(test="make test", lint="make lint" if "lint" in targets else "")
        return self._python(runner) if (runner := self._plain_python_tests()) else Commands()

    def _pytest(self) -> str:
        settings = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt"]
        settings += ["requirements-dev.txt", "requirements-test.txt"]
        markers = {"pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"}
        used = markers & self.paths or any("pytest" in self._text(name) for name in settings)
        return "pytest -q" if used else ""

    def _plain_python_tests(self) -> str:
        """With no settings to go by, the first test file tells which runner it is written for."""
        tests = sorted(p for p in self.paths if re.fullmatch(r"(?:tests?/)?test\w*\.py", p))
        text = self._text(tests[0]) if tests else ""
        if not re.search(r"(?m)^class .*TestCase\)", text):
            return "pytest -q" if re.search(r"(?m)^(?:def test|import pytest)", text) else ""
        folder = tests[0].rpartition("/")[0]
        found_unaided = not folder or f"{folder}/__init__.py" in self.paths
        return "python3 -m unittest" + ("" if found_unaided else f" discover -s {folder}")

    def _python(self, runner: str) -> Commands:
        # Where the user's packages are lent there is no set-up, so the lock step installs too.
        installed = has_virtualenv(self.checkout)
        if "uv.lock" in self.paths:
            if installed:
                return Commands(test=runner, lock="uv sync --inexact")
            return Commands("uv sync --frozen", f"uv run {runner}", lock="uv lock")
        if "poetry.lock" in self.paths:
            if installed:
                return Commands(test=runner, lock="poetry lock && poetry install")
            return Commands("poetry install", f"poetry run {runner}", lock="poetry lock")
        return Commands(test=runner)

    def _node(self) -> Commands | None:
        try:
            scripts = json.loads(self._text("package.json"))["scripts"]
            if "no test specified" in str(scripts["test"]):
                return None
        except (ValueError, KeyError, TypeError):
            return None
        installed = (self.checkout / "node_modules").is_dir()
        unlocked = ("", "npm", "npm install --no-package-lock", "")
        _, tool, setup, lock = next((t for t in _NODE_TOOLS if t[0] in self.paths), unlocked)
        if installed:
            setup, lock = "", lock.removesuffix(" --package-lock-only")
            lock = lock.replace("--lockfile-only", "--no-frozen-lockfile" if tool == "pnpm" else "")
        lint = f"{tool} run lint" if "lint" in scripts else ""
        return Commands(setup, f"{tool} run test", lint, lock.strip())

    def _text(self, path: str) -> str:
        if path not in self.paths:
            return ""
        return decode_saved(self.repo.read(self.commit, self.prefix + path))
