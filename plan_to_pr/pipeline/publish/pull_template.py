"""The repository's template for PR descriptions."""

from plan_to_pr.core.text import decode_saved, printable
from plan_to_pr.workspace.repository import Repository

_FOLDERS = (".github/", ".gitea/", ".azuredevops/", "", "docs/")
_PATHS = (
    *(f"{folder}pull_request_template.{end}" for folder in _FOLDERS for end in ("md", "txt")),
    ".gitlab/merge_request_templates/default.md",
)


def pull_template(repo: Repository, commit: str) -> str:
    files = {path.lower(): entry for path, entry in repo.tree(commit).items() if entry.is_file}
    entry = next((files[path] for path in _PATHS if path in files), None)
    if entry is None:
        return ""
    return printable(decode_saved(repo.blob(entry.blob))).strip()
