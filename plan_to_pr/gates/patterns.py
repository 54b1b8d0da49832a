"""Path patterns in the gates' settings, written as in .gitignore."""

from collections.abc import Sequence

from plan_to_pr.core.paths import tidy_path


def matches(patterns: Sequence[str], path: str) -> bool:
    if not patterns:
        return False
    # Loaded late: most repositories set none.
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(map(tidy_path, patterns)).match_file(path)
