"""python -m benchmarks.index_speed [--aider-python PYTHON] [--copies 10]

CPU time and peak memory of `plan-to-pr context` on Django's source, beside aider's repo map.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.locate.cases import release
from plan_to_pr.context.cache import cache_folder
from plan_to_pr.workspace.bulk import read_blobs
from plan_to_pr.workspace.git import Git
from plan_to_pr.workspace.repository import Repository

REQUEST = "Let QuerySet.bulk_create return primary keys when conflicts are ignored"
# The map alone, with no model loaded. Counting tokens by length only saves aider time.
AIDER_MAP = """
import os, re, subprocess, sys, types
from aider.io import InputOutput
from aider.repomap import RepoMap
paths = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\\0")[:-1]
model = types.SimpleNamespace(token_count=lambda text: len(text) // 4)
mapper = RepoMap(1024, os.getcwd(), model, InputOutput(pretty=False, fancy_input=False))
words = set(re.findall(r"\\w+", sys.argv[1]))
assert mapper.get_repo_map([], [os.path.abspath(path) for path in paths], set(), words)
"""


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """CPU seconds, child processes included, and the largest process's peak in MB."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read().decode()[-2000:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def row(name: str, command: list[str], folder: Path, caches: list[Path], runs: int) -> None:
    for cache in caches:
        shutil.rmtree(cache, ignore_errors=True)
    cold = measure(command, folder)
    warm = [measure(command, folder) for _ in range(runs)]
    seconds, memory = (statistics.median(column) for column in zip(*warm, strict=True))
    print(f"| {name} | {cold[0]:.1f} | {cold[1]:.0f} | {seconds:.2f} | {memory:.0f} |", flush=True)


def multiplied(source: Repository, copies: int, work: Path) -> Repository:
    """Each copy of a file gets a last line of its own, so that no two share a blob."""
    folder = work / f"copies-{copies}"
    if folder.exists():
        return Repository.containing(folder)
    Git(work).run("init", "--quiet", "--initial-branch=main", folder.name)
    entries = source.tree(source.git.run("rev-parse", "HEAD"))
    # Straight into a pack: the index reads no checkout, and writing one takes far longer.
    with tempfile.TemporaryFile() as stream:
        stream.write(b"commit refs/heads/main\ncommitter B <b@example.invalid> 0 +0000\ndata 0\n")
        for path, raw in zip(entries, read_blobs(source, entries.values()), strict=True):
            for copy in range(copies):
                content = raw + f"\n# copy {copy}\n".encode() if raw else raw
                stream.write(f"M 100644 inline copy{copy}/{path}\ndata {len(content)}\n".encode())
                stream.write(content)
        stream.seek(0)
        subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, stdin=stream, check=True)
    Git(folder).run("read-tree", "main")
    return Repository.containing(folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.index_speed")
    parser.add_argument("--aider-python", help="a Python that has aider-chat installed")
    parser.add_argument("--copies", type=int, help="also measure a tree this many times as large")
    parser.add_argument("--runs", type=int, default=3, help="warm runs, of which the median counts")
    parser.add_argument("--work", type=Path, help="keeps the trees between runs")
    options = parser.parse_args()
    ours = [sys.executable, "-m", "plan_to_pr", "context", REQUEST, "--json"]
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        repo = release("pypi", "django", "5.2", work)
        print("| Run | Cold CPU s | Cold MB | Warm CPU s | Warm MB |\n|---|---|---|---|---|")
        row("context", ours, repo.root, [cache_folder(repo)], options.runs)
        if options.aider_python:
            theirs = [options.aider_python, "-c", AIDER_MAP, REQUEST]
            row("aider's repo map", theirs, repo.root, [*repo.root.glob(".aider*")], options.runs)
        if options.copies:
            large = multiplied(repo, options.copies, work)
            row(f"context, {options.copies} copies", ours, large.root, [cache_folder(large)], 1)


if __name__ == "__main__":
    main()
