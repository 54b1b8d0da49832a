"""Text from the user's checkout that goes into prompts: conventions and prompt overrides."""

from collections.abc import Callable
from pathlib import Path

from plan_to_pr.context.packing import fit_bytes
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.secrets import is_key_file, redact
from plan_to_pr.core.text import decode_saved, printable

_CONVENTIONS = ((HOME_FOLDER, "conventions.md"), ("", "agents.md"), ("", "claude.md"))


def read_user_file(root: Path, path: Path) -> str:
    if problem := _problem(root, path):
        raise UsageError(f"{path} {problem}, so it is not sent.", "Replace it with a plain file.")
    # A NUL or a terminal's colour code would trip a `command` model.
    return printable(decode_saved(path.read_bytes()))


def read_conventions(root: Path, room: int, warn: Callable[[str], None]) -> dict[str, str]:
    """By path. CLAUDE.md is often a link to AGENTS.md or a copy of it, and then counts once."""
    found: dict[str, str] = {}
    for folder, name in _CONVENTIONS:
        for path in sorted(p for p in (root / folder).glob("*") if p.name.lower() == name):
            shown = path.relative_to(root).as_posix()
            if problem := _problem(root, path):
                warn(f"{shown} {problem}, so it is not sent.")
            # Redacted before it is cut, since half a key is not recognised.
            elif (text := redact(read_user_file(root, path)).strip()) not in ("", *found.values()):
                found[shown] = text
    # Short files first, so that what they leave goes to the long ones.
    for index, shown in enumerate(sorted(found, key=lambda p: len(found[p].encode()))):
        share = room // (len(found) - index)
        if (kept := fit_bytes(found[shown], share)) != found[shown]:
            warn(f"Only the first {share:,} bytes of {shown} fit in a prompt.")
        found[shown] = kept
        room -= len(kept.encode())
    return found


def _problem(root: Path, path: Path) -> str | None:
    """A cloned repository can hold a link to any file of the user's."""
    target = path.resolve()
    inside = target.is_relative_to(root.resolve()) and target.suffix.lower() == ".md"
    if not inside or is_key_file(target.name) or not target.is_file():
        return "links to something other than a Markdown file of this repository"
    return "is over the 1 MB file limit" if target.stat().st_size > MAX_FILE_BYTES else None
