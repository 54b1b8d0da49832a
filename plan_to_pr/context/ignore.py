"""`.plan-to-prignore`: files that no model is shown or told of."""

from collections.abc import Callable
from contextlib import suppress

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.text import decode_saved
from plan_to_pr.workspace.repository import Repository

IGNORE_FILE = ".plan-to-prignore"


def ignore_rule(repo: Repository, tree: str) -> Callable[[str], bool]:
    """The checkout's file and the tree's both count, so neither can reveal what the other hides."""
    saved = []
    with suppress(FileNotFoundError):
        try:
            saved.append((repo.root / IGNORE_FILE).read_bytes())
        except (IsADirectoryError, PermissionError) as error:
            raise UsageError(
                f"{IGNORE_FILE} cannot be read: {error.strerror}.",
                "Make it a readable file with one pattern a line, as in .gitignore.",
            ) from None
    if IGNORE_FILE in repo.tree(tree):
        saved.append(repo.read(tree, IGNORE_FILE))
    rules = [_rule(text) for text in set(map(decode_saved, saved))]
    return lambda path: any(rule(path.lower()) for rule in rules) if rules else False


def _rule(text: str) -> Callable[[str], bool]:
    # Loaded late: most repositories have no such file.
    from pathspec import GitIgnoreSpec

    lines = text.lower().split("\n")
    for number, line in enumerate(lines, 1):
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            raise UsageError(
                f"Line {number} of {IGNORE_FILE} is not a pattern.",
                "Write it as in .gitignore, with / between folders.",
            ) from None
    return GitIgnoreSpec.from_lines(lines).match_file
