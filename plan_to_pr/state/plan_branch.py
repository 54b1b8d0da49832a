"""The orphan branch that keeps a copy of a plan's folder, and carries it between clones."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from plan_to_pr.core.contention import Overtaken
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.limits import MAX_DATA_BYTES
from plan_to_pr.core.records import Plan
from plan_to_pr.core.saved import read_capped
from plan_to_pr.state.folder import APPROVAL, EXECUTION, PLAN, TICKETS, PlanFolder, StateFile
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.branches import move_branch
from plan_to_pr.workspace.repository import Repository

BRANCH_ROOT = "plan-to-pr/"

_STATE_FILES: dict[str, StateFile[Any]] = {f.name: f for f in (PLAN, APPROVAL, TICKETS, EXECUTION)}
# Only these names travel, in either direction: a fetched tree cannot write anywhere else.
_SHARED = re.compile(
    r"(plan|approval|tickets|execution)\.json|plan\.md|(tickets|prs)/\w[\w.-]*\.md"
)


def branch_prefix(plan_id: str) -> str:
    return f"{BRANCH_ROOT}{plan_id}/"


class PlanBranch:
    def __init__(self, repo: Repository, folder: PlanFolder) -> None:
        self.repo = repo
        self.folder = folder
        self.name = f"{branch_prefix(folder.id)}plan"

    def saved(self, name: str) -> bytes | None:
        return self._read(self.repo.tip(self.name), name)

    def first_plan(self) -> Plan | None:
        tip = self.repo.tip(self.name)
        raw = self._read(self.repo.commits(tip)[0].sha, PLAN.name) if tip else None
        with suppress(ValueError):
            return PLAN.parse(raw or b"")
        return None

    def commit(self, subject: str) -> None:
        tip = self.repo.tip(self.name)
        files = {}
        for path in sorted(self.folder.path.rglob("*")):
            name = path.relative_to(self.folder.path).as_posix()
            if (content := self._on_disk(name)) is not None:
                # A damaged file never replaces the copy that could restore it.
                if not _is_sound(name, content):
                    content = self._read(tip, name)
                if content is not None:
                    files[name] = content
        tree = self.repo.store_tree(files)
        if tip is None or tree != self.repo.tree_id(tip):
            commit = self.repo.store_commit(tree, [tip] if tip else [], f"{subject} [skip ci]\n")
            move_branch(self.repo, self.name, commit, tip)

    def push(self, before_write: Callable[[str], None]) -> None:
        tip = self.repo.tip(self.name)
        if tip and tip != origin.known_tip(self.repo, self.name):
            before_write("push")
            origin.push(self.repo, tip, self.name, self.folder.id)

    def adopt(self) -> list[str]:
        """Start the branch from origin's, as last fetched, in a clone that lacks it."""
        if self.repo.tip(self.name):
            return []
        theirs = origin.known_tip(self.repo, self.name)
        if theirs and self.folder.has(PLAN):
            # Only the branch was deleted: edits and a withdrawn approval stand.
            move_branch(self.repo, self.name, theirs, None)
            return []
        if theirs:
            write_atomically(self._origin_mark, "")
        self.catch_up(theirs)
        return self._names()

    @property
    def came_from_origin(self) -> bool:
        return self._origin_mark.exists()

    def rewind(self, commit: str, keeping: Collection[str]) -> None:
        """Set the folder's files back to that commit's."""
        paths = (path.relative_to(self.folder.path) for path in self.folder.path.rglob("*"))
        names = {*self.repo.tree(commit), *(path.as_posix() for path in paths)}
        for name in filter(_SHARED.fullmatch, names.difference(keeping)):
            if (content := self._read(commit, name)) is None:
                (self.folder.path / name).unlink(missing_ok=True)
            else:
                write_atomically(self.folder.path / name, content)

    def catch_up(self, theirs: str | None) -> None:
        """Fast-forward the branch and the folder to origin's copy."""
        ours = self.repo.tip(self.name)
        if theirs is None or (ours and self.repo.is_ancestor(theirs, ours)):
            return
        if ours and not self.repo.is_ancestor(ours, theirs):
            raise Overtaken(
                f"{self.name} has diverged between this clone and origin. Both are kept.",
                f"To go on from origin's: "
                f"`git branch -f --no-track {self.name} origin/{self.name}`, "
                f"then `plan-to-pr restore --all --plan {self.folder.id}`.",
            )
        names = self.repo.changed_paths(ours, theirs) if ours else list(self.repo.tree(theirs))
        incoming = {name: self._read(theirs, name) for name in names if _SHARED.fullmatch(name)}
        if ours is None and self.folder.has(PLAN) and not self.folder.has(APPROVAL):
            # It may have been withdrawn here, and there is no history to tell by.
            incoming.pop(APPROVAL.name, None)
        for name, content in incoming.items():
            edited = self._on_disk(name) not in (None, content, self._read(ours, name))
            if edited:
                raise Overtaken(
                    f"{name} has changed both here and on origin's {self.name}. Both are kept.",
                    f"To take origin's, run `plan-to-pr restore {name} --plan {self.folder.id}`, "
                    "which sets yours aside, and then this command again.",
                )
        # Files first: after a kill in between, the next run finds them already right.
        for name, content in incoming.items():
            if content is None:
                (self.folder.path / name).unlink(missing_ok=True)
            else:
                write_atomically(self.folder.path / name, content)
        move_branch(self.repo, self.name, theirs, ours)

    def restore_missing(self) -> list[str]:
        """Never the approval: deleting that withdraws it."""
        missing = [n for n in self._names() if n != APPROVAL.name and self._on_disk(n) is None]
        return [name for name in missing if self.restore(name)]

    def damaged(self) -> list[str]:
        return [n for n in _STATE_FILES if not _is_sound(n, self._on_disk(n))]

    def differing(self) -> list[str]:
        names = dict.fromkeys([*self._names(), APPROVAL.name])
        return [name for name in names if self._on_disk(name) != self.saved(name)]

    def restore(self, name: str) -> bool:
        """What is replaced is kept beside it, as NAME.replaced."""
        saved, present = self.saved(name) if _SHARED.fullmatch(name) else None, self._on_disk(name)
        if saved is None:
            raise UsageError(
                f"The plan branch {self.name} has no {name}.",
                "Run `plan-to-pr approve`."
                if name == APPROVAL.name
                else f"Name one of: {', '.join(self._names()) or 'none; the branch is gone'}.",
            )
        if present == saved:
            return False
        replaced = self.folder.path / f"{name}.replaced"
        if present is not None and len(present) > MAX_DATA_BYTES:
            # Only its start may have been read.
            (self.folder.path / name).replace(replaced)
        elif present is not None:
            write_atomically(replaced, present)
        write_atomically(self.folder.path / name, saved)
        return True

    @property
    def _origin_mark(self) -> Path:
        # Not in the folder, which may be deleted and restored.
        return self.repo.lock_path(self.folder.id).with_suffix(".from-origin")

    def _names(self) -> list[str]:
        tip = self.repo.tip(self.name)
        return [name for name in self.repo.tree(tip) if _SHARED.fullmatch(name)] if tip else []

    def _read(self, commit: str | None, name: str) -> bytes | None:
        return self.repo.read(commit, name) if commit and name in self.repo.tree(commit) else None

    def _on_disk(self, name: str) -> bytes | None:
        path = self.folder.path / name
        if not (_SHARED.fullmatch(name) and path.is_file()):
            return None
        return read_capped(path) if name in _STATE_FILES else path.read_bytes()


def _is_sound(name: str, content: bytes | None) -> bool:
    try:
        if name in _STATE_FILES and content is not None:
            _STATE_FILES[name].parse(content)
    except ValueError:
        return False
    return True
