"""Which mutants a diff puts in doubt."""

import re
from collections.abc import Callable, Sequence

from plan_to_pr.core.errors import UsageError
from plan_to_pr.gates.local_changes import start_of
from plan_to_pr.harness.cases import cases_of
from plan_to_pr.harness.mutants import Mutant
from plan_to_pr.harness.site import Site
from plan_to_pr.workspace.git import Git

_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-renames")
_HUNK = re.compile(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@")


def touched_since(site: Site, base: str | None, paths: Sequence[str]) -> Callable[[Mutant], bool]:
    """Those on changed lines, and all of a gate whose cases or shared files changed."""
    if site.repo is None or site.repo.root != site.root.resolve():
        raise UsageError(f"--changed needs a git checkout at {site.root}.", "Leave --changed out.")
    git, registry = site.repo.git, site.registry
    start = start_of(site.repo, base)
    known = set(git.fields("ls-tree", "-r", "-z", "--name-only", start))
    changed = {*git.fields(*_DIFF, "--name-only", "-z", start), *(set(site.files) - known)}
    folder = registry.folder.relative_to(site.root)
    shared = (f"{folder}/registry.json", f"{folder}/survivors.json", f"{folder}/fixtures/")
    whole = set(paths) - known
    for name, gate in registry.gates.items():
        cases = (f"{folder}/cases/{case.id}/" for case in cases_of(registry, name))
        prefixes = (*shared, f"{folder}/cases/{name}/", *cases)
        if any(path.startswith(prefixes) for path in changed):
            whole.update(gate.files)
    lines = {path: _changed_lines(git, start, path) for path in changed.intersection(paths)}
    return lambda mutant: (
        mutant.runner in whole
        or not lines.get(mutant.runner, set()).isdisjoint(range(mutant.line, mutant.last_line + 1))
    )


def _changed_lines(git: Git, start: str, path: str) -> set[int]:
    diff = git.run(
        *_DIFF, "--text", "-U0", "--inter-hunk-context=0", start, "--", f":(literal){path}"
    )
    lines: set[int] = set()
    for first, length in _HUNK.findall(diff):
        # A deletion touches the lines on both sides of it.
        lines.update(range(int(first), int(first) + (int(length or 1) or 2)))
    return lines
