"""Text from the user's checkout that goes into prompts: conventions and prompt overrides."""

from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.secrets import is_key_file
from plan_to_pr.core.text import decode_saved, shorten

_CONVENTIONS = ((HOME_FOLDER, "conventions.md"), ("", "agents.md"), ("", "claude.md"))


def read_user_file(root: Path, path: Path) -> str:
    if problem := _problem(root, path):
        raise UsageError(f"{path} {problem}, so it is not sent.", "Replace it with a plain file.")
    return decode_saved(path.read_bytes())


def read_conventions(root: Path, most_characters: int) -> dict[str, str]:
    """By path. CLAUDE.md is often a link to AGENTS.md or a copy of it, and then counts once."""
    found: dict[str, str] = {}
    for folder, name in _CONVENTIONS:
        for path in sorted((root / folder).glob("*.[mM][dD]")):
            if path.name.lower() == name and not _problem(root, path):
                text = read_user_file(root, path).strip()
                if text and text not in found.values():
                    found[path.relative_to(root).as_posix()] = text
    return {path: shorten(text, most_characters // len(found)) for path, text in found.items()}


def _problem(root: Path, path: Path) -> str | None:
    """A cloned repository can hold a link to any file of the user's."""
    target = path.resolve()
    inside = target.is_relative_to(root.resolve()) and target.suffix.lower() == ".md"
    if not inside or is_key_file(target.name) or not target.is_file():
        return "links to something other than a Markdown file of this repository"
    return "is over the 1 MB file limit" if target.stat().st_size > MAX_FILE_BYTES else None
