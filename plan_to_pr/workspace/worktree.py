"""A detached worktree of our own, away from the user's checkout."""

import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from plan_to_pr.core.text import digest, slugify
from plan_to_pr.workspace.git import Git, nul_separated
from plan_to_pr.workspace.repository import Repository

if TYPE_CHECKING:
    from plan_to_pr.workspace.changes import FileChange

# A new worktree would inherit the user's sparse checkout, and tests need every file.
_NOT_SPARSE = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")


def cache_folder(repo: Repository, kind: str) -> Path:
    """Outside the checkout: tools that search parent folders would find the user's files."""
    cache = os.environ.get("XDG_CACHE_HOME") or platformdirs.user_cache_dir()
    name = f"{slugify(repo.root.name, 30, 'repo')}-{digest(str(repo.common_dir))[:8]}"
    return Path(cache).resolve() / "plan-to-pr" / kind / name


def worktrees_folder(repo: Repository) -> Path:
    return cache_folder(repo, "worktrees")


def remove_caches(repo: Repository) -> None:
    for kind in ("tools", "baselines", "scratch"):
        remove_path(cache_folder(repo, kind))


def worktree_path(repo: Repository, plan_id: str, name: str) -> Path:
    return worktrees_folder(repo) / plan_id / f"{plan_id}-{name.lower()}"


def remove_worktree(repo: Repository, path: Path) -> None:
    """By hand, as git cannot remove a half-made one, and `prune` would take the user's too."""
    remove_path(path)
    for scratch in (path.name, f"{path.name}.mounts"):
        remove_path(cache_folder(repo, "scratch") / scratch)
    with repo.worktrees_lock():
        remove_path(repo.common_dir / "worktrees" / path.name)


def remove_half_added(repo: Repository) -> None:
    """A kill inside `git worktree add` can leave one that fails every later listing and fetch."""
    ours = os.fsencode(worktrees_folder(repo))
    with repo.worktrees_lock():
        for marker in repo.common_dir.glob("worktrees/*/commondir"):
            pointer = marker.with_name("gitdir")
            if not marker.stat().st_size and pointer.exists() and ours in pointer.read_bytes():
                remove_path(marker.parent)


class Worktree:
    """Changes are handled as git trees, so that what commands leave behind is never committed."""

    def __init__(self, repo: Repository, path: Path, commit: str) -> None:
        """Always made anew, which is what clears up after a kill."""
        self.repo = repo
        self.path = path
        # For the commands' temporary files.
        self.scratch = cache_folder(repo, "scratch") / path.name
        remove_worktree(repo, path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with repo.worktrees_lock():
            adding = Git(repo.root, _NOT_SPARSE)
            adding.run("worktree", "add", "--detach", "--no-checkout", str(path), commit)
        self.git_dir = repo.common_dir / "worktrees" / path.name
        # Named outright: were its .git file deleted, git would find a repository further up.
        self.git = Git(path, (f"--git-dir={self.git_dir}", f"--work-tree={path}", *_NOT_SPARSE))
        self.git.run("reset", "--quiet", "--hard", commit)
        self._kept: set[str] = set()
        self._untouched_at: str | None = commit

    def expect_changes(self) -> None:
        """Before anything writes to the files or the index."""
        self._untouched_at = None

    def keep_untracked(self) -> None:
        """Spare what set-up has made from later clean-ups."""
        self._kept = set(self._untracked())

    def reset(self, commit: str, tree: str | None = None) -> None:
        """HEAD becomes `commit`; the index and files become `tree`, by default that commit's."""
        if commit == self._untouched_at and tree is None:
            return
        self.expect_changes()
        # A check that was ended for taking too long may have been inside git.
        (self.git_dir / "index.lock").unlink(missing_ok=True)
        head = self.git_dir / "HEAD"
        if not head.is_file() or head.read_bytes().strip() != commit.encode():
            self.git.run("update-ref", "--no-deref", "HEAD", commit)
        self.git.run("read-tree", "--reset", "-u", tree or commit)
        for path in set(self._untracked()) - self._kept:
            remove_path(self.path / path)

    def remove_bytecode(self, tree: str) -> None:
        """Python would take it for a file of the same size that was changed within a second."""
        sources = (self.path / path for path in self.repo.tree(tree) if path.endswith(".py"))
        for folder in {source.parent for source in sources}:
            remove_path(folder / "__pycache__")

    def mixed(self, tree: str, other: str, paths: list[str]) -> str:
        """`tree`, with these paths as `other` has them."""
        entries = self.repo.tree(other)
        lines = [
            f"{entries[p].mode} {entries[p].blob}\t{p}"
            if p in entries
            else f"0 {'0' * len(tree)}\t{p}"
            for p in paths
        ]
        private = {"GIT_INDEX_FILE": str(self.git_dir / "mixed-index")}
        self.git.run("read-tree", tree, environment=private)
        self.git.run(
            "update-index", "-z", "--index-info", stdin=nul_separated(lines), environment=private
        )
        return self.git.run("write-tree", environment=private)

    def ignored(self, paths: list[str]) -> list[str]:
        names = nul_separated([f"./{path}" for path in paths])
        result = self.git.attempt("check-ignore", "-z", "--stdin", stdin=names)
        return [path.removeprefix("./") for path in result.text.split("\0") if path]

    def write(self, changes: Iterable["FileChange"]) -> None:
        self.expect_changes()
        # Deletions first: a file may make way for a folder.
        for change in sorted(changes, key=lambda change: change.content is not None):
            target = self.path / change.path
            if change.content is None:
                target.unlink(missing_ok=True)
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(change.content)
            if change.executable:
                target.chmod(target.stat().st_mode | 0o111)

    def snapshot(self, tree: str, paths: list[str]) -> str:
        """`tree`, with these paths as they now are on disk."""
        self.expect_changes()
        self.git.run("read-tree", "--reset", tree)
        arguments = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        self.git.run(*arguments, stdin=nul_separated(paths))
        return self.git.run("write-tree")

    def touched(self) -> list[str]:
        """Paths that differ from the index, and new ones that git does not ignore."""
        return self.git.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard")

    def _untracked(self) -> list[str]:
        return self.git.fields("ls-files", "-z", "--others", "--exclude-standard", "--directory")


def remove_path(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        # Some tools, Go among them, leave read-only folders.
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(stat.S_IRWXU)
        shutil.rmtree(path)
