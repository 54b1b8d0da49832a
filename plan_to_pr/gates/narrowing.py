"""Run some test files only, where the test command is a runner that we know."""

import json
import re
import shlex
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from plan_to_pr.core.paths import file_name, is_document

_SCRIPT_TESTS = r"(?:[._-](?:test|spec)|(?:^|/)(?:__tests__|test)/.*)\.[cm]?[jt]sx?$"
_PYTHON_TESTS = r"(?:^|/)(?:test[^/]*|[^/]*_test)\.py$"
_PLAIN_FLAGS = re.compile(r"-[qvxsbl]+|-r\w+|--(?:quiet|verbose|test|run|strict\S*|\S+=.*)")


@dataclass(frozen=True)
class _Kind:
    called: str
    test_files: str
    # Makes it name every test that passes, and go on after a failure.
    options: str
    argument: Callable[[str], str] = str


_KINDS = (
    _Kind(r"(?:^|[ /])py\.?test(?= |$)", _PYTHON_TESTS, "-rfEp --maxfail=0"),
    _Kind(r" -m unittest(?= |$)", _PYTHON_TESTS, "-v"),
    _Kind(r"(?:^|[ /])vitest(?= |$)", _SCRIPT_TESTS, "--reporter=verbose"),
    _Kind(r"(?:^|[ /])jest(?= |$)", _SCRIPT_TESTS, "--verbose"),
    _Kind(r"^node(?: -\S+)* --test(?= |$)", _SCRIPT_TESTS, ""),
    _Kind(r"^go test(?= |$)", r"_test\.go$", "-v", lambda path: f"./{PurePosixPath(path).parent}"),
)


@dataclass(frozen=True)
class Narrower:
    """Paths are relative to the folder that the command runs in."""

    kind: _Kind
    start: str
    # The folders that the command names, if it names any.
    within: tuple[str, ...] = ()

    def runs(self, path: str) -> bool:
        inside = any(PurePosixPath(path).is_relative_to(folder) for folder in self.within)
        return bool(re.search(self.kind.test_files, path)) and (inside or not self.within)

    def command(self, files: Iterable[str]) -> str:
        # A file's name must never be read as an option.
        named = (self.kind.argument(f"./{f}" if f.startswith("-") else f) for f in files)
        return " ".join(filter(None, [self.start, self.kind.options, shlex.join(sorted({*named}))]))


def narrower_for(command: str, paths: Collection[str], manifest: str) -> Narrower | None:
    """`manifest` is the text of package.json, if there is one."""
    if script := re.fullmatch(r"(npm|pnpm|yarn|bun) (?:run )?(test\S*)", command.strip()):
        inner = _field(manifest, "scripts").get(script[2], "")
        # Called directly, the runner would miss the build that comes before it.
        if f"pre{script[2]}" in _field(manifest, "scripts"):
            return None
        command = re.sub(r"^(?=(?:vitest|jest)\b)", "node_modules/.bin/", str(inner))
    kind = next((kind for kind in _KINDS if re.search(kind.called, command)), None)
    if kind is None or re.search(r"[;&|<>`$()\n#'\"\\]", command):
        return None
    if found := re.fullmatch(r"(.* -m unittest)(?: -[vqb])*(?: discover)?(?: -s (\S+))?", command):
        search = f"PYTHONPATH={found[2]}:$PYTHONPATH " if found[2] else ""
        return Narrower(kind, search + found[1], (found[2],) if found[2] else ())
    return None if " -m unittest" in command else _without_paths(kind, command, paths)


def _without_paths(kind: _Kind, command: str, paths: Collection[str]) -> Narrower:
    end = next(re.finditer(kind.called, command)).end()
    kept, within, previous = [command[:end]], [], ""
    for word in command[end:].split():
        folder = str(PurePosixPath(re.sub(r"(?:\.\.\.|\*.*)$", "", word)))
        is_value = previous.startswith("-") and not _PLAIN_FLAGS.fullmatch(previous)
        is_path = folder in (".", *paths) or any(path.startswith(f"{folder}/") for path in paths)
        if is_path and not is_value:
            within.append(folder)
        else:
            kept.append(word)
        previous = word
    return Narrower(kind, " ".join(kept), tuple(within))


def installed_narrower(manifest: str) -> Narrower | None:
    """The runner that a package depends on, for when its test script hides it."""
    for name, start in (("vitest", "vitest run"), ("jest", "jest")):
        if name in _field(manifest, "devDependencies"):
            return narrower_for(f"node_modules/.bin/{start}", (), "")
    return None


def affected_tests(
    narrower: Narrower,
    changed: Iterable[str],
    paths: Collection[str],
    naming: Callable[[set[str]], list[str]],
) -> list[str]:
    """Changed test files, and those that name a changed module. Empty means run them all."""
    tests, modules = set(), set()
    for path in changed:
        if narrower.runs(path):
            tests.add(path)
        elif re.search(r"\.(?:py|go|[cm]?[jt]sx?)$", path) and "conf" not in file_name(path):
            own = PurePosixPath(path)
            is_package = own.stem in ("__init__", "index") or own.suffix == ".go"
            modules.add((own.parent.name if is_package else "") or own.stem)
        elif not is_document(path) or "requirements" in path:
            return []
    tests.update(filter(narrower.runs, naming(modules)) if modules else ())
    return sorted(tests & set(paths))


def _field(manifest: str, name: str) -> dict[str, object]:
    with suppress(ValueError, KeyError, TypeError):
        return dict(json.loads(manifest)[name])
    return {}
