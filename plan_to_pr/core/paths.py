"""Rules for the paths that plans and replies name."""

import re

from plan_to_pr.core.secrets import is_key_file
from plan_to_pr.core.text import printable

HOME_FOLDER = ".plan-to-pr"

LOCK_FILES = frozenset(
    {
        *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "Cargo.lock", "go.sum"),
        *("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"),
        *("bun.lock", "bun.lockb", "Gemfile.lock", "composer.lock"),
    }
)
MANIFESTS = frozenset(
    {
        *("pyproject.toml", "Pipfile", "requirements.txt", "package.json", "Cargo.toml"),
        *("go.mod", "Gemfile", "composer.json"),
    }
)

# Windows drops trailing dots and spaces, and has short names and `:streams`; macOS ignores these.
_IGNORED_BY_FILE_SYSTEMS = re.compile("[\u200c-\u200f\u206a-\u206f\ufeff]")
# Most paths: no part starts with a dot or holds `~` or `:`, so no rule can apply.
_PLAINLY_FINE = re.compile(r"(?:\w[\w.-]{0,99}/){0,8}\w[\w.-]{0,89}", re.ASCII)
_RESERVED_FOLDERS = {".git", "git~1", HOME_FOLDER}


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def is_document(path: str) -> bool:
    """A file in which a code fence is ordinary content."""
    return path.lower().endswith((".md", ".mdx", ".markdown", ".txt", ".rst", ".snap"))


def tidy_path(path: str) -> str:
    return path.strip().replace("\\", "/").removeprefix("./").lstrip()


def is_too_long(path: str) -> bool:
    parts = path.encode(errors="replace").split(b"/")
    return len(path) > 1000 or len(parts) > 50 or any(len(part) > 255 for part in parts)


def path_problem(path: str) -> str | None:
    """Why `path` cannot name a file of the repository, if it cannot."""
    if _PLAINLY_FINE.fullmatch(path):
        return None
    if path.startswith(("/", "~/")) or re.match(r"[A-Za-z]:/", path):
        return "is absolute; paths are relative to the repository's root"
    if printable(path) != path or "\n" in path or "\t" in path:
        return "has a control character"
    parts = path.split("/")
    if is_too_long(path):
        return "is too long"
    if ".." in parts:
        return "has `..`; paths stay inside the repository"
    if "" in parts or "." in parts:
        return "does not name a file"
    for part in parts:
        plain = _IGNORED_BY_FILE_SYSTEMS.sub("", part).lower().partition(":")[0].rstrip(". ")
        if plain in _RESERVED_FOLDERS:
            return f"is under {plain}, which is off limits"
    return None


def write_problem(path: str) -> str | None:
    """Why a model may not write `path`, if it may not."""
    if problem := path_problem(path):
        return problem
    if file_name(path) in LOCK_FILES:
        return "is a lock file; change the manifest, and the lock file is updated by its own tool"
    if is_key_file(path):
        return "holds credentials, so it is neither shown nor changed"
    return None
