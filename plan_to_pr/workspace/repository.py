"""The user's repository: its objects and refs. Nothing here touches their files or index."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.remote import Remote, parse_remote
from plan_to_pr.workspace.git import Git, forget_inherited_repository, nul_separated

_HALF_DONE = {
    "MERGE_HEAD": "a merge in progress",
    "rebase-merge": "a rebase in progress",
    "rebase-apply": "a rebase in progress",
    "CHERRY_PICK_HEAD": "a cherry-pick in progress",
}


@dataclass(frozen=True)
class Entry:
    mode: str
    blob: str
    size: int

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    trailers: Mapping[str, str]


class Repository:
    def __init__(self, root: Path, git_dir: Path, common_dir: Path) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.git = Git(root)
        self._trees: dict[str, dict[str, Entry]] = {}
        self._tree_ids: dict[str, str] = {}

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
        return FileLock(self.lock_path("worktrees"))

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

    def ignored_folders(self) -> list[str]:
        listed = self.git.fields(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        return [path.rstrip("/") for path in listed if (self.root / path).is_dir()]

    def hooks_folder(self) -> Path:
        return self.root / Git(self.root, hooks_off=False).run("rev-parse", "--git-path", "hooks")

    def identity(self) -> str:
        """Who commits here. Git's guess from the host name is not taken."""
        found = self.git.attempt("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
        if found.code:
            raise UsageError(
                "git has no user.name and user.email here, and commits need both.",
                'Run `git config --global user.name "Your Name"` and '
                "`git config --global user.email you@example.com`.",
            )
        return found.text.rpartition(">")[0] + ">"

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

    def resolve(self, ref: str) -> str | None:
        return self.git.optional(
            "rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}"
        )

    def tip(self, branch: str) -> str | None:
        return self.resolve(f"refs/heads/{branch}")

    def tips(self, prefix: str, under: str = "refs/heads/") -> dict[str, str]:
        lines = self.git.run("for-each-ref", "--format=%(refname) %(objectname)", under + prefix)
        pairs = (line.split(" ") for line in lines.split("\n") if line)
        return {ref.removeprefix(under): sha for ref, sha in pairs}

    def checked_out_at(self, branch: str) -> Path | None:
        with self.worktrees_lock():
            listing = self.git.run("worktree", "list", "--porcelain")
        for block in listing.split("\n\n"):
            lines = block.split("\n")
            if f"branch refs/heads/{branch}" in lines:
                return Path(lines[0].removeprefix("worktree "))
        # A branch in mid-rebase shows as detached.
        for git_dir in (self.common_dir, *self.common_dir.glob("worktrees/*")):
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

    # History and content

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        arguments = ("merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant)
        return self.git.attempt(*arguments).code == 0

    def merge_base(self, one: str, other: str) -> str | None:
        return self.git.optional("merge-base", "--end-of-options", one, other)

    def commits_changing(self, path: str, tip: str, since: str) -> list[str]:
        """Oldest first."""
        span, literal = f"{since}..{tip}", f":(literal){path}"
        return self.git.run(
            "rev-list", "--reverse", "--end-of-options", span, "--", literal
        ).split()

    def commits(self, tip: str, since: str | None = None) -> list[Commit]:
        """Oldest first."""
        layout = "--format=%H %T%n%(trailers:only,unfold)"
        span = f"{since}..{tip}" if since else tip
        found = []
        for entry in self.git.fields(
            "log", "-z", "--reverse", layout, "--end-of-options", span, "--"
        ):
            head, *lines = entry.split("\n")
            sha, tree = head.split(" ")
            trailers = {k: v.strip() for k, _, v in (line.partition(":") for line in lines) if k}
            found.append(Commit(sha, tree, trailers))
        return found

    def messages(self, tip: str, since: str, containing: str) -> str:
        span = f"{since}..{tip}"
        return self.git.run(
            "log", "--format=%B", "-F", f"--grep={containing}", "--end-of-options", span, "--"
        )

    def tree(self, commit: str) -> dict[str, Entry]:
        """Every path of a commit or tree, named by its full id."""
        if commit not in self._trees:
            entries = {}
            for line in self.git.fields("ls-tree", "-r", "-l", "-z", "--end-of-options", commit):
                details, _, path = line.partition("\t")
                mode, _, blob, size = details.split()
                entries[path] = Entry(mode, blob, int(size) if size.isdigit() else 0)
            self._trees[commit] = entries
        return self._trees[commit]

    def tree_id(self, commit: str) -> str:
        """Of a commit named by its full id."""
        if commit not in self._tree_ids:
            name = f"{commit}^{{tree}}"
            self._tree_ids[commit] = self.git.run("rev-parse", "--verify", "--end-of-options", name)
        return self._tree_ids[commit]

    def read(self, commit: str, path: str) -> bytes:
        return self.git.raw("show", "--no-textconv", "--end-of-options", f"{commit}:{path}")

    def changed_paths(self, old: str, new: str) -> list[str]:
        return self.git.fields("diff-tree", "-r", "-z", "--name-only", "--end-of-options", old, new)

    def diff(self, old: str, new: str) -> str:
        options = ("-r", "-p", "-M", "--no-ext-diff", "--no-textconv", "--end-of-options")
        return self.git.raw("diff-tree", *options, old, new).decode(errors="replace")

    # New objects

    def store_tree(self, files: Mapping[str, bytes]) -> str:
        """Build a tree in a private index, past any filter that the repository configures."""
        with tempfile.TemporaryDirectory() as scratch:
            copies = [Path(scratch, str(number)) for number in range(len(files))]
            for copy, content in zip(copies, files.values(), strict=True):
                copy.write_bytes(content)
            blobs = self.git.run("hash-object", "-w", "--no-filters", "--", *map(str, copies))
            lines = [f"100644 {b}\t{path}" for b, path in zip(blobs.split(), files, strict=True)]
            private = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
            self.git.run(
                *("-c", "core.splitIndex=false", "update-index", "-z", "--index-info"),
                stdin=nul_separated(lines),
                environment=private,
            )
            return self.git.run("write-tree", environment=private)

    def store_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        # Plumbing ignores commit.gpgSign, and a remote may refuse unsigned commits.
        options += ["-S"] if self._signs else []
        commit = self.git.run("commit-tree", *options, tree, stdin=message.encode())
        self._tree_ids[commit] = tree
        return commit

    @cached_property
    def _signs(self) -> bool:
        return self.git.optional("config", "--type=bool", "commit.gpgSign") == "true"
