"""What kind of file a path names."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from plan_to_pr.core.paths import tidy_path

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|cypress|testing)/"
    r"|(?:^|/)(?:test_[^/]*\.py|tests?\.\w+|conftest\.py)$|[._-](?:test|spec|cy)\.\w+$"
    r"|[a-z]Tests?\.(?:java|kt|cs|php|swift)$"
)
_SAMPLE = re.compile(r"(?i)(?:^|/)_*(?:fixtures?|testdata|test-data|snapshots|vendor|dist)_*/")
_LANGUAGES = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **{".tsx": "tsx", ".py": "python", ".go": "go", ".rs": "rust", ".java": "java", ".rb": "ruby"},
}
SCRIPT_LANGUAGES = ("javascript", "typescript", "tsx")


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_sample(path: str) -> bool:
    """Data for tests, or someone else's code. It may be broken on purpose."""
    return _SAMPLE.search(path) is not None


def language_of(path: str) -> str:
    return _LANGUAGES.get(PurePosixPath(path).suffix.lower(), "")


def matches(patterns: Sequence[str], path: str) -> bool:
    """Patterns are written as in .gitignore."""
    return GitIgnoreSpec.from_lines(map(tidy_path, patterns)).match_file(path)
