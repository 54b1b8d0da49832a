"""The user's repository: its checkout and refs. Nothing here touches their files or index."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.remote import Remote, parse_remote
from plan_to_pr.workspace.git import Git, forget_inherited_repository
from plan_to_pr.workspace.objects import Objects

_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
_HALF_DONE = {
    "MERGE_HEAD": "a merge in progress",
    "rebase-merge": "a rebase in progress",
    "rebase-apply": "a rebase in progress",
    "CHERRY_PICK_HEAD": "a cherry-pick in progress",
}


class Repository(Objects):
    def __init__(self, root: Path, git_dir: Path, common_dir: Path) -> None:
        super().__init__(Git(root))
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        self._identity = ""

    @classmethod
    def containing(cls, folder: Path) -> "Repository":
        forget_inherited_repository()
        found = Git(folder).attempt(
            "rev-parse",
            "--path-format=absolute",
            "--show-toplevel",
            "--git-dir",
            "--git-common-dir",
        )
        if found.code:
            raise UsageError(
                f"{folder.absolute()} is not in a git checkout. git says: {found.stderr}",
                "Go to your repository, or name it with --repo DIR. `plan-to-pr demo` needs none.",
            )
        root, git_dir, common_dir = (Path(line) for line in found.text.split("\n"))
        return cls(root, git_dir, common_dir)

    @classmethod
    def create(cls, folder: Path, name: str, email: str, message: str) -> "Repository":
        """Make `folder` a repository whose one commit, on main, holds its files."""
        forget_inherited_repository()
        git = Git(folder)
        git.run("init", "--quiet", "--template=", "--initial-branch=main")
        for key, value in {"user.name": name, "user.email": email, "commit.gpgSign": "no"}.items():
            git.run("config", key, value)
        git.run("add", "--all", "--force")
        git.run("commit", "--quiet", "--message", message)
        return cls.containing(folder)

    def lock_path(self, name: str) -> Path:
        return self.common_dir / "plan-to-pr" / f"{name}.lock"

    def worktrees_lock(self) -> FileLock:
        """Git fails on a worktree that is half added, so those calls take turns."""
        return FileLock(self.lock_path("worktrees"), poll_interval=0.005)

    # The checkout

    def tracked(self, *paths: str) -> list[str]:
        return self.git.fields("ls-files", "-z", "--", *(f":(icase,literal){p}" for p in paths))

    def unused_work(self) -> list[str]:
        """What the checkout holds that a run, working from commits, will not see."""
        found = [what for name, what in _HALF_DONE.items() if (self.git_dir / name).exists()]
        if self.git.run("status", "--porcelain", "--ignore-submodules", "--", ":!.plan-to-pr"):
            found.append("uncommitted changes")
        if self.current_branch() is None:
            found.append("a detached HEAD")
        return found

    def commit_hooks(self) -> list[Path]:
        hooks = (self.hooks_folder / name for name in _COMMIT_HOOKS)
        return [hook for hook in hooks if os.access(hook, os.X_OK)]

    @cached_property
    def hooks_folder(self) -> Path:
        return self.root / Git(self.root, hooks_off=False).run("rev-parse", "--git-path", "hooks")

    def identity(self) -> str:
        """Who commits here. Git's guess from the host name is not taken."""
        if self._identity:
            return self._identity
        found = self.git.attempt("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
        if found.code:
            raise UsageError(
                "git has no user.name and user.email here, and commits need both.",
                'Run `git config --global user.name "Your Name"` and '
                "`git config --global user.email you@example.com`.",
            )
        self._identity = found.text.rpartition(">")[0] + ">"
        return self._identity

    @cached_property
    def origin(self) -> Remote | None:
        url = self.git.optional("config", "--get", "remote.origin.url")
        return parse_remote(url) if url else None

    # Refs

    def current_branch(self) -> str | None:
        ref = self.git.optional("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    def origin_default_branch(self) -> str | None:
        ref = self.git.optional("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
        return ref.removeprefix("refs/remotes/origin/") if ref else None

    def is_branch_name(self, name: str) -> bool:
        valid = self.git.optional("check-ref-format", f"refs/heads/{name}") is not None
        return valid and not name.startswith("-") and name != "HEAD"

    def tip(self, branch: str) -> str | None:
        return self.resolve(f"refs/heads/{branch}")

    def tips(self, prefix: str, under: str = "refs/heads/") -> dict[str, str]:
        lines = self.git.run("for-each-ref", "--format=%(refname) %(objectname)", under + prefix)
        pairs = (line.split(" ") for line in lines.split("\n") if line)
        return {ref.removeprefix(under): sha for ref, sha in pairs}

    def checked_out_at(self, branch: str) -> Path | None:
        listing = ""
        if self._may_be_checked_out(branch):
            with self.worktrees_lock():
                listing = self.git.run("worktree", "list", "--porcelain")
        for block in listing.split("\n\n"):
            lines = block.split("\n")
            if f"branch refs/heads/{branch}" in lines:
                return Path(lines[0].removeprefix("worktree "))
        # A branch in mid-rebase shows as detached.
        for git_dir in self._git_dirs():
            for name in git_dir.glob("rebase-*/head-name"):
                if os.fsdecode(name.read_bytes()).strip() == f"refs/heads/{branch}":
                    return git_dir
        return None

    def swap_branch(self, branch: str, new: str, old: str | None) -> bool:
        """Move `branch` only if it is still at `old`, or create it only if `old` is None."""
        if self.git.attempt("update-ref", f"refs/heads/{branch}", new, old or "").code == 0:
            return True
        if self.tip(branch) != old:
            return False
        self.git.run("update-ref", f"refs/heads/{branch}", new, old or "")
        return True

    def clear_stale_ref_locks(self, prefix: str) -> None:
        """A killed git leaves these behind. Only for refs that the caller holds the lock on."""
        for under in ("refs/heads", "refs/remotes/origin"):
            for lock in (self.common_dir / under / prefix).glob("*.lock"):
                lock.unlink(missing_ok=True)

    def _may_be_checked_out(self, branch: str) -> bool:
        """Spares a call of git. With reftable, a HEAD file names `.invalid` and tells nothing."""
        telling = {f"ref: refs/heads/{name}" for name in (branch, ".invalid")}
        for git_dir in self._git_dirs():
            head = git_dir / "HEAD"
            with suppress(FileNotFoundError, NotADirectoryError):
                if head.is_symlink() or os.fsdecode(head.read_bytes()).strip() in telling:
                    return True
        return False

    def _git_dirs(self) -> list[Path]:
        return [self.common_dir, *self.common_dir.glob("worktrees/*")]
