"""Write the job that runs `batch` for one kind of scheduler."""

import json
import os
import re
import shlex
import sysconfig
from dataclasses import dataclass
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

import jinja2

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.governance_config import TOKEN_VARIABLE
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.pipeline.project import Project

_PATHS = {
    "github": ".github/workflows/plan-to-pr.yml",
    "gitlab": ".gitlab/plan-to-pr.yml",
    "cron": f"{HOME_FOLDER}/batch.sh",
}
_DEFAULT_LABEL = "plan-to-pr"
_MODEL_KEYS = {"gemini": ["GEMINI_API_KEY"], "openai": ["OPENAI_API_KEY"]}
_BOARD_KEYS = {
    "trello": ["TRELLO_API_KEY", "TRELLO_TOKEN"],
    "clickup": ["CLICKUP_API_TOKEN"],
    "azure": ["AZURE_DEVOPS_EXT_PAT"],
    "gitea": ["GITEA_TOKEN"],
}
# It goes into YAML and an Actions expression as it is.
_PLAIN_REQUIREMENT = re.compile(r"[\w+.:/@=~-]+")


@dataclass(frozen=True)
class Scheduled:
    path: Path
    written: bool
    # What only a person can do, before the job works.
    to_do: list[str]


def require_scheduler(name: str) -> str:
    if (kind := name.strip().lower()) not in _PATHS:
        raise UsageError(
            f"There is no schedule for {name!r}.", f"Give --schedule one of: {', '.join(_PATHS)}."
        )
    return kind


def write_schedule(project: Project, kind: str) -> Scheduled:
    """An existing file is never replaced."""
    root, config = project.repo.root, project.config
    path, package, secrets = root / _PATHS[kind], _package(), _secrets(project)
    if not path.parent.resolve().is_relative_to(root.resolve()):
        raise UsageError(f"{path.parent} leads out of the repository.", "Remove that link.")
    labelled = config.batch.label is None and config.board.provider != "local"
    written = not os.path.lexists(path)
    if written:
        flags = f" --label {_DEFAULT_LABEL}" if labelled else ""
        values = {"package": package, "secrets": secrets, "flags": flags, "path": _search_path()}
        write_atomically(path, _template(kind + path.suffix).render(values))
        path.chmod(0o755 if kind == "cron" else 0o644)
    if kind == "cron":
        return Scheduled(path, written, _for_cron(project, path))
    to_do = _for_github(secrets) if kind == "github" else _for_gitlab(root, secrets)
    if not package:
        to_do.append(
            "Set the variable PLAN_TO_PR_PACKAGE there to what pip should install, such as "
            "git+URL@TAG: this copy of plan-to-pr came from a folder that the job cannot reach."
        )
    if config.model.command or config.model.base_url:
        to_do.append(
            "Name your model's program or URL in the job's environment, as "
            "PLAN_TO_PR_MODEL__COMMAND or PLAN_TO_PR_MODEL__BASE_URL."
        )
    if config.governance.url:
        to_do.append("Name the control plane in the job, as PLAN_TO_PR_GOVERNANCE__URL.")
    if label := _DEFAULT_LABEL if labelled else config.batch.label:
        to_do.append(f"Give the tickets that you want planned the label {label}.")
    return Scheduled(path, written, [f"Commit {_PATHS[kind]} to the default branch.", *to_do])


def _for_github(secrets: list[str]) -> list[str]:
    return [
        "In Settings > Actions > General, allow GitHub Actions to create pull requests.",
        *(f"Add the secret {name} in Settings > Secrets and variables." for name in secrets),
    ]


def _for_gitlab(root: Path, secrets: list[str]) -> list[str]:
    main, include = root / ".gitlab-ci.yml", f"include: {_PATHS['gitlab']}"
    if not os.path.lexists(main):
        write_atomically(main, include + "\n")
    included = main.is_file() and _PATHS["gitlab"].encode() in main.read_bytes()
    return [
        "Commit .gitlab-ci.yml too." if included else f"Add `{include}` to .gitlab-ci.yml.",
        "Add a schedule for the default branch in Build > Pipeline schedules.",
        "Add a project access token (Developer; scopes api and write_repository) as the masked "
        "variable GITLAB_TOKEN in Settings > CI/CD.",
        *(f"Add the masked variable {name} there." for name in secrets),
    ]


def _for_cron(project: Project, script: Path) -> list[str]:
    log = project.repo.common_dir / "plan-to-pr-batch.log"
    command = f"{shlex.quote(str(script))} >> {shlex.quote(str(log))} 2>&1"
    # Cron reads a percent sign as a line end.
    line = "17 3 * * * " + command.replace("%", "\\%")
    return [
        f"Add this line with `crontab -e`: `{line}`",
        "Put your keys in an ignored .env. The script holds this machine's PATH: do not commit it.",
    ]


def _secrets(project: Project) -> list[str]:
    config = project.config
    routed = "openrouter" in (config.model.base_url or "")
    names = ["OPENROUTER_API_KEY"] if routed else _MODEL_KEYS.get(config.model.provider, [])
    overseen = [TOKEN_VARIABLE] if config.governance.url else []
    return [*names, *_BOARD_KEYS.get(config.board.provider, []), *overseen]


def _package() -> str | None:
    """What installs this very version elsewhere. A bare name could be anyone's on an index."""
    origin = json.loads(distribution("plan-to-pr").read_text("direct_url.json") or "{}")
    url, vcs = origin.get("url", ""), origin.get("vcs_info")
    requirement = f"{vcs['vcs']}+{url}@{vcs['commit_id']}" if vcs else url
    usable = url.startswith("https://") and _PLAIN_REQUIREMENT.fullmatch(requirement)
    return requirement if usable else None


def _search_path() -> str:
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    return shlex.quote(os.pathsep.join(dict.fromkeys(filter(os.path.isabs, folders))))


def _template(name: str) -> jinja2.Template:
    # Actions and the shell have their own use for braces.
    environment = jinja2.Environment(
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.from_string((files(__package__) / "schedules" / name).read_text())
