"""A repository's history as changes to replay: commits, and whole tasks."""

import os
import shutil
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.text import one_line, well_formed
from plan_to_pr.workspace.git import Git
from plan_to_pr.workspace.repository import Repository

Unit = Literal["commit", "task"]
UNITS: tuple[Unit, ...] = ("commit", "task")
_TRAILER = "%(trailers:key=Plan-To-PR-{},valueonly,separator=%x2C)"
_LAYOUT = f"--format=%H%n%P%n{_TRAILER.format('Plan')}%n{_TRAILER.format('Task')}%n%B"
_MOST_TASKS_IN_A_TICKET = 30


@dataclass(frozen=True)
class PastChange:
    base: str
    head: str
    message: str

    @property
    def subject(self) -> str:
        return one_line(self.message.partition("\n")[0])


def changes_in(repo: Repository, rev: str, limit: int) -> tuple[str, dict[Unit, list[PastChange]]]:
    """The commit that `rev` names, and the newest changes before it in each unit."""
    tip = repo.git.optional("rev-parse", "--verify", "--end-of-options", f"{rev}^{{commit}}")
    if tip is None:
        raise UsageError(
            f"{rev} names no commit, so there is no history to replay.",
            "Name a branch with --rev, or a repository that has commits with --repo DIR.",
        )
    commits = [change for _, change in _log(repo.git, tip, limit, "--no-merges")]
    tasks = []
    mainline = _log(repo.git, tip, limit * _MOST_TASKS_IN_A_TICKET, "--first-parent")
    for _, group in groupby(mainline, key=lambda entry: entry[0]):
        parts = [change for _, change in group]
        tasks.append(
            PastChange(parts[-1].base, parts[0].head, "\n\n".join(p.message for p in parts))
        )
    if not tasks:
        raise UsageError(
            f"{rev} has no commit with a parent, so there is no change to replay.",
            "If this is a shallow clone, run `git fetch --unshallow`.",
        )
    return tip, {"commit": commits, "task": tasks[:limit]}


def _log(git: Git, tip: str, limit: int, which: str) -> list[tuple[str, PastChange]]:
    """Each change with the ticket that it belongs to, or with its own id."""
    found = []
    for record in git.fields("log", "-z", _LAYOUT, which, f"--max-count={limit}", tip, "--"):
        head, parents, plan, task, message = well_formed(record).split("\n", 4)
        ticket = f"{plan} {task.partition('.')[0]}" if plan and task else head
        if parents:
            found.append((ticket, PastChange(parents.split()[0], head, message.strip())))
    return found


def stage_change(repo: Repository, folder: Path, change: PastChange) -> list[str]:
    """Leave `folder` as it was just before the change was committed. Gives the changed paths."""
    git = Git(folder)
    if not (folder / ".git").is_dir():
        folder.mkdir(exist_ok=True)
        kind = repo.git.run("rev-parse", "--show-object-format")
        git.run("init", "--quiet", "--template=", f"--object-format={kind}")
        # It borrows the objects, so the repository itself gets no worktree, ref or file.
        objects = os.fsencode(repo.common_dir / "objects")
        (folder / ".git/objects/info/alternates").write_bytes(objects + b"\n")
        if (repo.common_dir / "shallow").exists():
            shutil.copy(repo.common_dir / "shallow", folder / ".git")
    (folder / ".git/HEAD").write_text(f"{change.base}\n")
    git.run("read-tree", "--reset", "-u", change.head, environment={"GIT_LFS_SKIP_SMUDGE": "1"})
    git.run("clean", "-ffdxq")
    return git.fields("diff-tree", "-r", "-z", "--name-only", change.base, change.head)
