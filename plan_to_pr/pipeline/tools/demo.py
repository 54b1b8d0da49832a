"""A scratch repository with the bundled task API, for trying all four phases."""

import json
import shlex
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from plan_to_pr.core.checks_config import ChecksConfig
from plan_to_pr.core.config import Config, ModelConfig
from plan_to_pr.core.config_reader import REPO_CONFIG, Settings, read_settings
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.progress import Progress
from plan_to_pr.pipeline.project import Project
from plan_to_pr.workspace.repository import Repository

REQUEST = "Add CSV export for completed tasks"

_SAMPLE = Path(__file__).parents[2] / "sample"
_RECORDING = f"{HOME_FOLDER}/recorded-calls.jsonl"


def users_settings(folder: Path, progress: Progress) -> Settings:
    """Those of the repository that the user is in, if any."""
    try:
        Repository.containing(folder)
    except UsageError:
        return read_settings(Path.cwd())
    return Project.open(folder, progress).settings


def demo_project(folder: Path | None, progress: Progress, live: Settings | None) -> Project:
    """Of the user's settings only the model and the budget apply, and only when `live`."""
    root = (folder or Path(tempfile.mkdtemp(prefix="plan-to-pr-demo-"))).absolute()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UsageError(f"{root} is not an empty folder.", "Give --dir a new or empty one.")
    skipped = shutil.ignore_patterns("__pycache__")
    # copyfile, since an installed package may be read-only.
    shutil.copytree(
        _SAMPLE / "project", root, ignore=skipped, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    checks = ChecksConfig(test=f"{_python()} -m unittest")
    config = f"[checks]\ntest = {json.dumps(checks.test, ensure_ascii=False)}\n"
    (root / HOME_FOLDER).mkdir()
    if live:
        chosen = Config(model=live.config.model, budget=live.config.budget, checks=checks)
        settings = replace(live, config=chosen)
    else:
        shutil.copyfile(_SAMPLE / "calls.jsonl", root / _RECORDING)
        config += f'\n[model]\nprovider = "replay"\nreplay_file = "{_RECORDING}"\n'
        model = ModelConfig(provider="replay", replay_file=_RECORDING)
        settings = Settings(Config(model=model, checks=checks), {}, root)
    (root / REPO_CONFIG).write_text(config, encoding="utf-8")
    (root / ".gitignore").write_text("__pycache__/\n")
    repo = Repository.create(root, "plan-to-pr demo", "demo@example.invalid", "Add the task API")
    return Project(repo, settings, progress)


def _python() -> str:
    """The plain name where that is this very Python, since it shows in every PR."""
    found = shutil.which("python3")
    same = found and Path(found).resolve() == Path(sys.executable).resolve()
    return "python3" if same else shlex.quote(sys.executable)
