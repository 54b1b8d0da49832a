"""The repository's lint settings, so that a model need not learn them from a failed check."""

import re

from plan_to_pr.context.packing import fit_bytes
from plan_to_pr.context.snapshot import Snapshot
from plan_to_pr.core.secrets import redact

_OWN_FILES = re.compile(
    r"\.?(?:ruff|rustfmt|clippy)\.toml|\.flake8|\.?pylintrc|\.?mypy\.ini|\.editorconfig"
    r"|\.(?:eslint|prettier)rc(?:\.\w+)?|(?:eslint|prettier)\.config\.\w+|biome\.jsonc?"
    r"|\.(?:golangci|rubocop)\.ya?ml"
)
_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_SECTION = re.compile(
    r"(?m)^\[+(?:tool\.)?(?:ruff|black|isort|flake8|pycodestyle|pylint|mypy)\b.*\n?(?:(?!\[).*\n?)*"
)


def lint_settings(snapshot: Snapshot, room: int) -> dict[str, str]:
    """Text by path, from the root, in `room` bytes in all."""
    paths = [p for p in snapshot.paths() if p in _SHARED_FILES or _OWN_FILES.fullmatch(p)]
    found = {}
    for path, source in snapshot.read_all(paths).items():
        text = "\n".join(_SECTION.findall(source.text)) if path in _SHARED_FILES else source.text
        lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
        if lines:
            found[path] = "\n".join(lines)
    # Redacted first, since a secret that is cut in two is no longer recognised.
    return {path: fit_bytes(redact(text), room // len(found)) for path, text in found.items()}
