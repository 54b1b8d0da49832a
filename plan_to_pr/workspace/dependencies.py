"""Give a worktree the ignored folders that tests need, without ever writing to the user's."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.paths import file_name
from plan_to_pr.workspace.repository import Repository

_VIRTUALENVS = (".venv", "venv", "env")
_SITE_PACKAGES = "lib/*/site-packages"


def has_virtualenv(root: Path) -> bool:
    return any(virtualenvs(root))


def virtualenvs(root: Path) -> Iterator[Path]:
    return (root / name for name in _VIRTUALENVS if (root / name / "pyvenv.cfg").is_file())


def copy_ignored(repo: Repository, worktree: Path, paths: list[str]) -> None:
    for path in paths:
        source, target = repo.root / path, worktree / path
        inside = source.resolve().is_relative_to(repo.root.resolve())
        if not source.exists() or not inside or not target.resolve().is_relative_to(worktree):
            raise UsageError(
                f"checks.copy_ignored names {path}, which is not in the checkout.",
                "Build it there first, or take it out of the setting.",
            )
        _copy(repo.root, worktree, path)


def lend_node_modules(repo: Repository, worktree: Path) -> None:
    for folder in repo.ignored_folders():
        if file_name(folder) == "node_modules" and (worktree / folder).parent.is_dir():
            _copy(repo.root, worktree, folder)


def lend_virtualenvs(root: Path, worktree: Path) -> None:
    """Lay a new, empty environment over each of the user's, or else over the active one."""
    found = {theirs.name: theirs for theirs in virtualenvs(root)}
    active = os.environ.get("VIRTUAL_ENV")
    if not found and active and Path(active, "pyvenv.cfg").is_file():
        found = {_VIRTUALENVS[0]: Path(active)}
    for name, theirs in found.items():
        if not (worktree / name).exists():
            _overlay(theirs, worktree / name)


def import_paths(root: Path, worktree: Path) -> list[Path]:
    """The worktree's own Python roots. On PYTHONPATH they beat any editable install."""
    found = [worktree / path.relative_to(root) for path in _editable_roots(root)]
    # A src that is itself a package is imported through the root.
    if not (worktree / "src" / "__init__.py").exists():
        found.append(worktree / "src")
    return [path for path in dict.fromkeys([*found, worktree]) if path.is_dir()]


def _copy(root: Path, worktree: Path, path: str) -> None:
    source, target = root / path, worktree / path
    if target.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if (source / "pyvenv.cfg").is_file():
        # A plain copy's programs would still run, and install into, the original.
        _overlay(source, target)
    elif source.is_dir():
        shutil.copytree(source, target, symlinks=True)
        _repoint_links(target, root, worktree)
    else:
        shutil.copy2(source, target)


def _repoint_links(folder: Path, root: Path, worktree: Path) -> None:
    """An absolute link into the checkout would have tests read, or write, the user's files."""
    for entry in list(os.scandir(folder)):
        path = Path(entry.path)
        if entry.is_dir(follow_symlinks=False):
            _repoint_links(path, root, worktree)
        elif entry.is_symlink() and (goal := path.readlink()).is_relative_to(root):
            path.unlink()
            path.symlink_to(worktree / goal.relative_to(root))


def _overlay(theirs: Path, ours: Path) -> None:
    """Their packages can be imported, while whatever is installed lands in ours."""
    (ours / "bin").mkdir(parents=True)
    shutil.copy(theirs / "pyvenv.cfg", ours)
    (ours / ".gitignore").write_text("*\n")
    for site in theirs.glob(_SITE_PACKAGES):
        own_site = ours / site.relative_to(theirs)
        own_site.mkdir(parents=True)
        (own_site / "checkout.pth").write_text(f"import site; site.addsitedir({str(site)!a})\n")
    for program in theirs.glob("bin/*"):
        copy = ours / "bin" / program.name
        if program.is_symlink() or not program.is_file():
            copy.symlink_to(program.resolve())
            continue
        content = program.read_bytes()
        if b"\0" not in content:
            content = content.replace(os.fsencode(theirs), os.fsencode(ours))
        copy.write_bytes(content)
        shutil.copymode(program, copy)


def _editable_roots(root: Path) -> Iterator[Path]:
    searched = map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    yield from (path for path in searched if path.is_relative_to(root))
    prefixes = list(virtualenvs(root))
    prefixes += [
        Path(found).parent.parent for p in ("python", "pytest") if (found := shutil.which(p))
    ]
    for site in (site for prefix in prefixes for site in prefix.glob(_SITE_PACKAGES)):
        named = [
            Path(line)
            for file in site.glob("*.pth")
            for line in file.read_text(errors="replace").splitlines()
        ]
        # setuptools maps each package to its folder in a finder module.
        for file in site.glob("__editable__*_finder.py"):
            for mapping in re.findall(r"(?m)^MAPPING\b.*", file.read_text(errors="replace")):
                named += [Path(path).parent for path in re.findall(r": '(/[^']+)'", mapping)]
        yield from (path for path in named if path.is_relative_to(root))
