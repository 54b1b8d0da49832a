"""The gates under test, and the folder that they belong to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.gates.files import CheckoutFiles
from plan_to_pr.gates.posture import no_such_gate
from plan_to_pr.gates.registry import OWN_FOLDER, Gate, Registry, builtin_registry, read_registry
from plan_to_pr.workspace.repository import Repository


@dataclass(frozen=True)
class Site:
    registry: Registry
    # None in a plain folder: hooks need no git.
    repo: Repository | None

    @classmethod
    def open(cls, folder: Path, builtin: bool = False) -> "Site":
        if not folder.is_dir():
            raise UsageError(f"{folder} is not a folder.", "Name the repository with --repo DIR.")
        folder = folder.resolve()
        upwards = (folder, *folder.parents)
        try:
            repo = Repository.containing(folder)
        except UsageError:
            if (folder / ".git").exists():
                raise
            repo = None
        if builtin:
            return cls(builtin_registry(), repo)
        root = (
            repo.root if repo else next((f for f in upwards if (f / OWN_FOLDER).is_dir()), folder)
        )
        return cls(read_registry(root), repo)

    @property
    def root(self) -> Path:
        return self.registry.root

    @cached_property
    def files(self) -> list[str]:
        """What git tracks, or would."""
        return sorted(CheckoutFiles(self.repo).paths) if self.repo else []

    def pick(self, names: Sequence[str]) -> dict[str, Gate]:
        """The named gates, or all."""
        gates = self.registry.gates
        if not gates:
            raise UsageError(
                f"No gate is listed in {self.registry.path}.",
                "Run `plan-to-pr gates check --adopt` to draft it from the hooks that are armed.",
            )
        for name in names:
            if name not in gates:
                raise no_such_gate(name, gates)
        return {name: gates[name] for name in names or gates}
