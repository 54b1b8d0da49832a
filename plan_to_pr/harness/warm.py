"""Built-in runners in a fork of this process, where their imports are already paid for."""

import gc
import importlib
import io
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def warm_up(paths: Iterable[str]) -> None:
    late = ("git", "pathspec")  # Our modules import these only when they need them.
    for name in (*late, *(_module_name(path) for path in paths if path.endswith(".py"))):
        # A runner that cannot be imported shows why in its own cases.
        with suppress(Exception):
            importlib.import_module(name)
    # Else a fork's first collection touches, and so copies, every page.
    gc.freeze()


def as_script(root: Path, runner: str, changed: tuple[str, str] | None) -> Callable[[], int]:
    """What a fork calls to run `runner`. `changed` is a file's path, and the text to use for it."""
    if changed is None:
        return partial(_run, root / runner, None, ())
    path, text = changed
    name = _module_name(path)
    loader = _Replacement(name, str(root / path), _compiled(text, str(root / path)))
    return partial(_run, root / runner, loader, _with_importers(name))


@lru_cache(maxsize=64)
def _compiled(text: str, path: str) -> CodeType:
    return compile(text, path, "exec", dont_inherit=True)


class _Replacement(SourceFileLoader):
    """Finds and loads one module from code in memory."""

    def __init__(self, name: str, path: str, code: CodeType) -> None:
        super().__init__(name, path)
        self.code = code

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return spec_from_file_location(name, self.path, loader=self) if name == self.name else None

    def get_code(self, fullname: str) -> CodeType:
        return self.code


@lru_cache(maxsize=1024)
def _names_used_by(module: str) -> frozenset[str]:
    loader = getattr(sys.modules[module], "__loader__", None)
    code = loader.get_code(module) if isinstance(loader, SourceFileLoader) else None
    return frozenset(name.rpartition(".")[2] for name in code.co_names) if code else frozenset()


@lru_cache(maxsize=1024)
def _with_importers(module: str) -> tuple[str, ...]:
    """The loaded modules that may hold a piece of `module`. One too many only costs an import."""
    ours = [name for name in sys.modules if name.startswith(module.partition(".")[0] + ".")]
    found = [module]
    for name in found:
        last = name.rpartition(".")[2]
        found += [
            other
            for other in ours
            if other not in found
            and (last in _names_used_by(other) or other.startswith(f"{name}."))
        ]
    return tuple(found)


def _run(runner: Path, replacement: _Replacement | None, stale: Sequence[str]) -> int:
    sys.stdin = io.TextIOWrapper(io.BufferedReader(io.FileIO(0)), "utf-8")
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(number, "w"), "utf-8", "backslashreplace", write_through=True)
        for number in (1, 2)
    )
    sys.dont_write_bytecode, tempfile.tempdir = True, None
    for name in stale:
        package, _, last = name.rpartition(".")
        sys.modules.pop(name, None)
        if package in sys.modules:
            vars(sys.modules[package]).pop(last, None)
    if replacement:
        sys.meta_path.insert(0, replacement)
    own = replacement if replacement and replacement.path == str(runner) else None
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = str(runner)
    try:
        code = (own or SourceFileLoader("__main__", str(runner))).get_code("__main__")
        exec(code or "", vars(main))
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return (end.code or 0) & 255
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0
