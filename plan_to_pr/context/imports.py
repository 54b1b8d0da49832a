"""Resolve what a file imports to the files of the same tree."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from plan_to_pr.context.syntax import grammar_of
from plan_to_pr.core.file_kinds import SCRIPT_LANGUAGES


class Resolver:
    def __init__(self, paths: Iterable[str]) -> None:
        # By language and path without its ending; and by each tail of that, as roots are unknown.
        self._exact: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._tails: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._known: dict[tuple[str, str], list[str]] = {}
        parsed = {path: family for path in paths if (family := _family(path))}
        packages = {path.removesuffix("/__init__.py") for path in parsed}
        for path, family in parsed.items():
            if path.endswith("_test.go"):
                continue
            module = _module(path, family)
            self._exact[family, module].append(path)
            steps = module.split("/")
            for start in range(len(steps)):
                # Inside a package, json.py is not what `import json` means.
                if family != "python" or "/".join(steps[:start]) not in packages:
                    self._tails[family, "/".join(steps[start:])].append(path)

    def resolve(self, path: str, names: Iterable[str]) -> list[str]:
        family, folder = _family(path) or "", path.rpartition("/")[0]
        found: list[str] = []
        for name in names:
            if family == "rust":
                found += self._rust(path, name.split("::"))
            elif name.startswith("."):
                found += self._relative(family, folder, name)
            else:
                if (family, name) not in self._known:
                    self._known[family, name] = self._absolute(family, name)
                targets = self._known[family, name]
                found += targets if family == "go" or len(targets) < 2 else _nearest(path, targets)
        return [target for target in dict.fromkeys(found) if target != path]

    def _relative(self, family: str, folder: str, name: str) -> list[str]:
        if family == "python":
            rest = name.lstrip(".")
            start = posixpath.join(folder, *[".."] * (len(name) - len(rest) - 1))
            return self._longest(family, start, rest.split("."))
        target = posixpath.normpath(posixpath.join(folder, name))
        module = _module(target, family) if grammar_of(target) else target.removesuffix("/index")
        return self._exact.get((family, "." if module == "index" else module), [])

    def _absolute(self, family: str, name: str) -> list[str]:
        if family == "go":
            steps = name.split("/")
            # The module's own name comes first, and is not a folder.
            tails = ["/".join(steps[start:]) for start in range(1, len(steps))]
            return next(filter(None, (self._exact.get((family, tail)) for tail in tails)), [])
        if family == "script":
            aliased = name.startswith(("@/", "~/", "#/", "src/"))
            return self._tails.get((family, name.partition("/")[2]), []) if aliased else []
        steps = name.split(".")
        tails = ["/".join(steps[:end]) for end in range(len(steps), 0, -1)]
        return next(filter(None, (self._tails.get((family, tail)) for tail in tails)), [])

    def _rust(self, path: str, steps: list[str]) -> list[str]:
        start = _module(path, "rust").removesuffix("/main")
        if steps[0] == "crate":
            start, steps = path.rpartition("src/")[0] + "src", steps[1:]
        elif steps[0] not in ("self", "super"):
            return self._tails.get(("rust", "/".join([steps[0], "src", *steps[1:2]])), [])
        steps = [{"self": ".", "super": ".."}.get(step, step) for step in steps]
        return self._longest("rust", start, steps)

    def _longest(self, family: str, start: str, steps: list[str]) -> list[str]:
        """The last steps may name things inside the module."""
        for end in range(len(steps), -1, -1):
            module = posixpath.normpath(posixpath.join(start, *steps[:end]))
            if found := self._exact.get((family, module)):
                return found
        return []


@lru_cache(maxsize=64)
def import_word(path: str) -> str:
    """What every import of the file spells out. Empty if a relative one need not name it."""
    name = path.rpartition("/")[2].partition(".")[0]
    stands_for_folder = name in ("__init__", "index", "mod", "lib", "main")
    return "" if stands_for_folder or _family(path) in ("go", "rust") else name


def _family(path: str) -> str | None:
    language = grammar_of(path)
    return "script" if language in SCRIPT_LANGUAGES else language


def _module(path: str, family: str) -> str:
    if family == "go":
        return path.rpartition("/")[0]
    module = path.rpartition(".")[0].removesuffix(".d")
    own = {"python": ("/__init__",), "script": ("/index",), "rust": ("/mod", "/lib")}
    if f"/{module}".endswith(own.get(family, ())):
        return module.rpartition("/")[0] or "."
    return module


def _nearest(path: str, targets: list[str]) -> list[str]:
    return [max(targets, key=lambda t: (len(posixpath.commonprefix([path, t])), -len(t)))]
