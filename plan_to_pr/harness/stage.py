"""Where a runner is run: a copy of its repository, a home of its own, and no keys."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.secrets import is_key_file, is_secret_name
from plan_to_pr.gates.own import interpreter_of
from plan_to_pr.gates.registry import Gate
from plan_to_pr.harness import warm
from plan_to_pr.harness.processes import Ended, Launch, Steps
from plan_to_pr.harness.site import Site

_MOST_FILES_COPIED = 2000
_LARGEST_FILE_COPIED = 2_000_000
_LINKED = ("node_modules", ".venv", "venv")
_NEVER_COPIED = (*_LINKED, ".git", "__pycache__", "worktrees")
_BY_ENDING = {".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".ts": "node"}
_PROJECT_VARIABLES = tuple(
    f"{agent}_PROJECT_DIR" for agent in ("CLAUDE", "GEMINI", "CURSOR", "FACTORY")
)
# Toolchains that would otherwise look for themselves in the new home.
_TOOL_HOMES = {
    "PYTHONUSERBASE": ".local",
    "PYENV_ROOT": ".pyenv",
    "UV_CACHE_DIR": ".cache/uv",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "VOLTA_HOME": ".volta",
    "RUSTUP_HOME": ".rustup",
}
# With these two core settings, a copy of a repository is as clean as the original.
_GIT_CONFIG = """[user]\nname = Gate Case\nemail = case@example.invalid
[init]\ndefaultBranch = main
[core]\ncheckStat = minimal\ntrustctime = false
[gc]\nauto = 0\n[maintenance]\nauto = false
"""


def emptied(folder: Path) -> Path:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except PermissionError:
        # What a runner made read-only is set aside, and goes with the scratch folder.
        folder.chmod(0o700)
        folder.rename(folder.with_name(os.urandom(8).hex()))
    folder.mkdir(parents=True)
    return folder


class Stage:
    def __init__(self, site: Site, gates: Mapping[str, Gate]) -> None:
        self.site, self.gates = site, gates
        if site.registry.builtin:
            warm.warm_up(path for gate in gates.values() for path in gate.files)

    def run(
        self,
        gate: Gate,
        slot: Path,
        folder: Path,
        inputs: tuple[Sequence[str], str],
        timeout: float,
        changed: tuple[str, str] | None = None,
    ) -> Steps[Ended]:
        """`inputs` are arguments and stdin. `changed` is a path, and the text to use for it."""
        original, (arguments, stdin) = self.site.root, inputs
        for path in gate.files:
            if not (original / path).is_file():
                return Ended(127, "", "", trouble=f"{path} does not exist")
        environment = self.environment(slot, folder)
        if self.site.registry.builtin:
            argv = [str(original / gate.runner), *gate.args, *arguments]
            body = warm.as_script(original, gate.runner, changed)
            return (yield Launch(argv, folder, environment, timeout, stdin, body))
        root = self._copy_in(slot)
        if changed:
            (root / changed[0]).write_bytes(changed[1].encode(errors="surrogateescape"))
        _lend_sources(gate, root, folder)
        runner = root / gate.runner
        plugins = (f for f in runner.parents if (f / "hooks/hooks.json").is_file())
        environment["CLAUDE_PLUGIN_ROOT"] = str(next(plugins, root))
        argv = [*_interpreter(gate, runner), str(runner), *gate.args, *arguments]
        ended = yield Launch(argv, folder, environment, timeout, stdin)
        if changed:
            _copy(original / changed[0], root / changed[0])
        return ended

    def environment(self, slot: Path, folder: Path) -> dict[str, str]:
        home = emptied(slot / "home")
        (home / ".gitconfig").write_text(_GIT_CONFIG)
        return {
            **self._inherited,
            **dict.fromkeys((*_PROJECT_VARIABLES, "CASE_DIR", "PWD"), str(folder)),
            **dict.fromkeys(("HOME", "TMPDIR"), str(home)),
            "GATE_ROOT": str(self._copy_in(slot)),
            "GIT_CEILING_DIRECTORIES": str(folder.parent),
        }

    def _copy_in(self, slot: Path) -> Path:
        """The slot's copy of the repository. Built-in gates are changed in memory."""
        original, root = self.site.root, slot / "repo"
        if self.site.registry.builtin:
            return original
        if not root.exists():
            root.mkdir()
            for path in self._copied:
                _copy(original / path, root / path)
            for folder in {parent for path in self._copied for parent in Path(path).parents}:
                for name in _LINKED:
                    if (original / folder / name).is_dir() and not (root / folder / name).exists():
                        (root / folder / name).symlink_to(original / folder / name)
        return root

    @cached_property
    def _inherited(self) -> dict[str, str]:
        homes = {name: Path.home() / path for name, path in _TOOL_HOMES.items()}
        dropped = ("GIT_", "PLAN_TO_PR_", "XDG_", "CLAUDE_")
        return {
            **{name: str(path) for name, path in homes.items() if os.access(path, os.X_OK)},
            **{
                k: v
                for k, v in os.environ.items()
                if not (is_secret_name(k) or k.startswith(dropped))
            },
            # Bytecode is told apart by size and second, which two mutants can share.
            "PYTHONDONTWRITEBYTECODE": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "NO_COLOR": "1",
        }

    @cached_property
    def _copied(self) -> list[str]:
        root, files = self.site.root, self.site.files
        needed = {path for gate in self.gates.values() for path in gate.files}
        folders = {Path(path).parent for path in needed} - {Path()}
        files = [path for path in files if not path.startswith(f"{HOME_FOLDER}/gates/cases/")]
        if len(files) > _MOST_FILES_COPIED:
            tops = {folder.parts[0] for folder in folders}
            files = [path for path in files if "/" not in path or path.partition("/")[0] in tops]
        # Git may ignore the hooks' own folder.
        beside = [str(path.relative_to(root)) for f in folders for path in _walk(root / f)]
        return [
            path
            for path in sorted({*files, *beside, *needed})
            if (root / path).is_file()
            and (
                path in needed
                or ((root / path).stat().st_size < _LARGEST_FILE_COPIED and not is_key_file(path))
            )
        ]


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NEVER_COPIED]
        yield from (Path(parent, name) for name in files)


def _copy(source: Path, target: Path) -> None:
    """A link becomes a file, so that a write to the copy never reaches the original."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(source.stat().st_mode & 0o777 | 0o600)


def _lend_sources(gate: Gate, root: Path, folder: Path) -> None:
    """A runner that names a source by its path from the project's root looks for it in `folder`."""
    for path in gate.sources:
        named = "/" in path and os.fsencode(path) in (root / gate.runner).read_bytes()
        target = folder / path
        if named and not os.path.lexists(target) and target.resolve().is_relative_to(folder):
            _copy(root / path, target)


def _interpreter(gate: Gate, runner: Path) -> list[str]:
    if gate.interpreter:
        return interpreter_of(gate)
    with runner.open("rb") as file:
        first = file.readline(300)
    if os.access(runner, os.X_OK) and (first.startswith(b"#!") or b"\0" in first):
        return []
    if first.startswith(b"#!"):
        return os.fsdecode(first[2:]).split()
    program = _BY_ENDING.get(runner.suffix, "bash")
    return [sys.executable if program == "python3" and not shutil.which(program) else program]
