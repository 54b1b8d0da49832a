"""The registry: the one authority on which gates exist, what runs them and where they are armed."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from plan_to_pr.core.paths import HOME_FOLDER, is_too_long, tidy_path
from plan_to_pr.gates.saved_json import AnyCase, Edited, OneOrMore, Words, read_saved

Posture = Literal["off", "warn", "block"]
OWN_FOLDER = f"{HOME_FOLDER}/gates"
BUILTIN_FOLDER = "plan_to_pr/gates/builtin"


def _inside_the_root(path: str) -> str:
    tidy = posixpath.normpath(tidy_path(path))
    if is_too_long(tidy):
        raise ValueError("is too long for a path")
    if tidy in (".", "..") or re.match(r"/|~/|\.\./|[A-Za-z]:/", tidy):
        raise ValueError(f"{path!r} must be a path inside the repository, relative to its root")
    return tidy


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .+@-]{0,99}", name):
        raise ValueError("a gate's name is also a folder's: use letters, digits, - and _")
    return name


RepoPath = Annotated[str, AfterValidator(_inside_the_root)]
RepoPaths = Annotated[tuple[RepoPath, ...], OneOrMore]


class Trigger(Edited):
    kind: Annotated[Literal["exec", "manual", "orphan"], AnyCase]
    where: Words = ()
    reason: str = ""


class Gate(Edited):
    runner: RepoPath
    trigger: Trigger
    posture: Annotated[Posture, AnyCase] = "warn"
    inviolable: bool = False
    description: str = ""
    # What the gate reads, and what it is known to miss.
    corpus: str = ""
    partial: str = ""
    cases: RepoPaths = ()
    # Files that the runner sources or imports. They are mutated with it.
    sources: RepoPaths = ()
    # The words before and after the runner on its command line.
    interpreter: Words = ()
    args: Words = ()
    timeout_seconds: float = Field(default=60, gt=0, allow_inf_nan=False)
    since: str = ""
    reason: str = ""

    @property
    def orphan_reason(self) -> str:
        return self.trigger.reason.strip() or self.reason.strip()

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.runner, *self.sources)))


class RegistryFile(Edited):
    version: Literal[1]
    gates: dict[Annotated[str, AfterValidator(_folder_name)], Gate]


@dataclass(frozen=True)
class Registry:
    # Runners' paths are relative to `root`. `folder` holds registry.json and cases/.
    root: Path
    folder: Path
    gates: dict[str, Gate]
    builtin: bool = False

    @property
    def path(self) -> Path:
        return self.folder / "registry.json"


def read_registry(root: Path) -> Registry:
    """A repository's own gates: none, if it has no registry."""
    return _read(root, OWN_FOLDER, builtin=False)


def builtin_registry() -> Registry:
    """Its root is the folder that holds the package."""
    return _read(Path(__file__).parents[2], BUILTIN_FOLDER, builtin=True)


def _read(root: Path, folder: str, builtin: bool) -> Registry:
    path = root / folder / "registry.json"
    gates = read_saved(path, RegistryFile).gates if path.exists() else {}
    return Registry(root, root / folder, gates, builtin)
