"""Cases: a request, the files that it changed, and the tree from before the change."""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from plan_to_pr.context.syntax import grammar_of
from plan_to_pr.core.file_kinds import kind_of
from plan_to_pr.workspace.bulk import Change, recent_changes
from plan_to_pr.workspace.git import Git
from plan_to_pr.workspace.repository import Repository

_CHORE = re.compile(
    r"(?i)\b(merge|revert|bump|release|version|typos?|lint\w*|format\w*|style|docs?|docstrings?"
    r"|comments?|tests?|ci|chore|refactor\w*|clean ?up|mypy|typing|clippy|pre-commit|javadoc)\b"
)
_COMMITS_A_TREE = 150


@dataclass(frozen=True)
class Case:
    request: str
    gold: list[str]


@dataclass(frozen=True)
class Batch:
    """Cases that are asked of one tree."""

    project: str
    repo: Repository
    commit: str
    cases: list[Case]


def from_file(path: Path, work: Path) -> Iterator[Batch]:
    """JSON lines with registry (pypi or npm), package, version, request and gold."""
    releases = defaultdict(list)
    for line in filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
        row = json.loads(line)
        releases[row["registry"], row["package"], row["version"]].append(
            Case(row["request"], row["gold"])
        )
    for (registry, package, version), cases in releases.items():
        repo = release(registry, package, version, work)
        yield Batch(package, repo, repo.git.run("rev-parse", "HEAD"), cases)


def release(registry: str, package: str, version: str, work: Path) -> Repository:
    """A source package as a repository of one commit."""
    folder = work / re.sub(r"[^\w.-]", "_", f"{package}-{version}")
    if folder.exists():
        return Repository.containing(folder)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", package]
        commands = {
            "pypi": [*pip, f"{package}=={version}"],
            "npm": ["npm", "pack", "--silent", f"{package}@{version}"],
        }
        subprocess.run(commands[registry], cwd=scratch, check=True, stdout=sys.stderr)
        with tarfile.open(next(Path(scratch).iterdir())) as archive:
            members = [m for m in archive if m.isfile() and ".." not in Path(m.name).parts]
            archive.extractall(Path(scratch, "tree"), [m for m in members if m.name[0] != "/"])
        tree = next(Path(scratch, "tree").iterdir())
        _commit_all(tree)
        tree.rename(folder)
    return Repository.containing(folder)


def _commit_all(folder: Path) -> None:
    """With its objects packed, as in a clone."""
    repo = Repository.create(folder, "Benchmark", "benchmark@example.invalid", "Import the files")
    repo.git.run("repack", "-a", "-d", "-q", "--window=0")


def from_history(name: str, source: Path, work: Path, most: int) -> Iterator[Batch]:
    """Each run of commits is asked of the tree, and the history, from before the whole run."""
    folder = work / name
    if not folder.exists():
        Git(work).run("clone", "--quiet", "--shared", "--no-checkout", str(source.resolve()), name)
    repo = Repository.containing(folder)
    line = repo.git.run("rev-list", "--first-parent", "HEAD").split()
    stops = line[:: min(_COMMITS_A_TREE, max(1, len(line) // 4))]
    for newer, older in pairwise(stops):
        changes = recent_changes(repo, f"{older}..{newer}", 10 * _COMMITS_A_TREE)
        tree = repo.tree(older)
        cases = [case for case in map(_as_case, changes) if case and tree.keys() >= {*case.gold}]
        # The oldest are the closest to the tree.
        cases = cases[::-1][: min(most, 50)]
        if cases:
            yield Batch(name, repo, older, cases)
        most -= len(cases)
        if not most:
            return


def _as_case(change: Change) -> Case | None:
    request = re.sub(r"\s*\(#\d+\)", "", change.subject)
    gold = [path for path in change.paths if kind_of(path) == "source" and grammar_of(path)]
    usable = 1 <= len(gold) <= 4 and len(request.split()) >= 4 and not _CHORE.search(request)
    return Case(request, gold) if usable else None
