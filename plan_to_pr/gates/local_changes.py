"""What `gates run` judges: a person's uncommitted work, or a coding agent's tool call."""

import json
import os
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.limits import DATA_TOO_LONG, MAX_DATA_BYTES
from plan_to_pr.core.text import decode_saved
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.files import CheckoutFiles, EditedFiles, TreeFiles, text_of
from plan_to_pr.workspace.git import nul_separated
from plan_to_pr.workspace.repository import Repository


def staged_change(repo: Repository, since: str | None, index: Path | None) -> Change:
    """`index` is the one that git names to a hook: `commit -a` uses one of its own."""
    index = index or repo.git_dir / "index"
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "index")
        if index.exists():
            shutil.copyfile(index, copy)
        tree = repo.git.run("write-tree", environment={"GIT_INDEX_FILE": str(copy)})
    return Change.between(repo, start_of(repo, since), tree)


def checkout_change(repo: Repository, since: str | None) -> Change:
    base = start_of(repo, since)
    changed = repo.git.fields("diff", "-z", "--name-only", "--no-renames", base, "--")
    untracked = repo.git.fields("ls-files", "-z", "--others", "--exclude-standard")
    paths = sorted({*changed, *untracked})
    return Change(TreeFiles(repo, base), CheckoutFiles(repo), paths, base=base)


def checkout_tree(repo: Repository, base: str, paths: list[str]) -> str:
    """`base`, with these paths as they are on disk. The user's index is left alone."""
    with tempfile.TemporaryDirectory() as scratch:
        private = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        repo.git.run("read-tree", base, environment=private)
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        repo.git.run(*update, stdin=nul_separated(paths), environment=private)
        return repo.git.run("write-tree", environment=private)


def start_of(repo: Repository, since: str | None) -> str:
    """Where HEAD left `since`, else HEAD itself, else the empty tree."""
    head = repo.resolve("HEAD")
    if since is None:
        return head or repo.git.run("hash-object", "-t", "tree", os.devnull)
    other = repo.resolve(since)
    if not (head and other and (fork := repo.merge_base(other, head))):
        raise UsageError(
            f"{since} names no commit that shares history with HEAD.",
            "Give --base a branch, like main. In a shallow clone, run `git fetch --unshallow`.",
        )
    return fork


def read_event(raw: bytes) -> dict[str, Any]:
    if len(raw) > MAX_DATA_BYTES:
        raise UsageError(
            f"What came on stdin {DATA_TOO_LONG}, so nothing was checked.",
            "Make the change in smaller steps, or add </dev/null to check your diff.",
        )
    try:
        event = json.loads(decode_saved(raw))
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise UsageError(
            "What came on stdin is not the JSON object of a tool call, so nothing was checked.",
            "Send the agent's hook input as it is, or add </dev/null to check your diff.",
        )
    return event


def tool_change(event: dict[str, Any], repo: Repository | None) -> Change | None:
    """None for an event that is no tool call, such as the end of the agent's turn."""
    call = event.get("tool_input", event if "command" in event else None)
    if call is None:
        return None
    if not isinstance(call, dict):
        call = {"command": call}
    command = call.get("command") or ""
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    change = Change.editing(EditedFiles({}), {})
    if isinstance(call.get("file_path"), str):
        change = _file_change(Path(str(event.get("cwd") or "."), call["file_path"]), call, repo)
    return replace(change, command=str(command))


def _file_change(file: Path, call: dict[str, Any], repo: Repository | None) -> Change:
    file = file.resolve()
    is_ours = repo is not None and file.is_relative_to(repo.root)
    path = file.relative_to(repo.root).as_posix() if repo and is_ours else str(file)
    # An ignored .env is just where a credential belongs.
    if repo and is_ours and repo.git.attempt("check-ignore", "--quiet", "--", path).code == 0:
        return Change.editing(EditedFiles({}), {})
    old = text_of(file.read_bytes()) if file.is_file() else None
    new = str(call.get("content", old or ""))
    edits = call.get("edits")
    for edit in edits if isinstance(edits, list) else [call]:
        if isinstance(edit, dict) and "new_string" in edit:
            find, put = str(edit.get("old_string", "")), str(edit["new_string"])
            times = -1 if find and edit.get("replace_all") else 1
            new = new.replace(find, put, times) if find in new else f"{new}\n{put}"
    before = EditedFiles({path: old}, CheckoutFiles(repo) if repo else None)
    return Change.editing(before, {path: new})
