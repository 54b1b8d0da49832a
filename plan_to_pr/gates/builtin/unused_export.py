"""unused-export: something new is exported, and only tests use it."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from plan_to_pr.core.file_kinds import SCRIPT_LANGUAGES, is_sample, is_test, language_of
from plan_to_pr.core.paths import is_document
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.exports import exports_of, mentions
from plan_to_pr.gates.files import Files
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_change

_READ = ("python", *SCRIPT_LANGUAGES)
# A framework or a tool loads these by their place.
_LOADED_BY_PLACE = re.compile(
    r"(?:^|/)(?:migrations|versions|examples?|docs|benchmarks?|scripts|pages)/|\.d\.ts$"
    r"|\.(?:config|stories)\.\w+$|(?:^|/)(?:\+[\w.]+|page|layout|route|middleware)\.[jt]sx?$"
)
_ENTRY_POINT = re.compile(r"(?:^|/)(?:__init__\.py|(?:index|mod|main)\.[cm]?[jt]sx?)$")
_CALLED_BY_NAME = re.compile(r"pytest_\w+|(?:lambda_)?handler")


def judge(change: Change) -> Iterator[Finding]:
    sources = [
        path
        for path in change.paths
        if language_of(path) in _READ
        and not (is_test(path) or is_sample(path) or _LOADED_BY_PLACE.search(path))
    ]
    old = {p: exports_of(change.before.text(p), language_of(p)) for p in sources}
    # A name that only moved to another file is not new.
    known = {name for names in old.values() for name in names if name.isidentifier()}
    for path in sources:
        for name, can_follow in exports_of(change.after.text(path), language_of(path)).items():
            if not (name in known or name in old[path] or _CALLED_BY_NAME.fullmatch(name)):
                yield from _judge_export(change, path, name, can_follow)


def _judge_export(change: Change, path: str, name: str, can_follow: bool) -> Iterator[Finding]:
    files, doubts = change.after, []
    for other in _consumers(files, name) if name.isidentifier() else ():
        language = language_of(other)
        if is_document(other):
            doubts.append(f"{other} offers it to users")
            continue
        # An entry point in pyproject.toml, a template or another language can use it too.
        found = mentions(files.text(other), language, name) if language in _READ else {"use"}
        if "use" in found:
            return
        if found or _ENTRY_POINT.search(other):
            doubts.append(f"{other} is a barrel or an entry point that exports it")
    if not can_follow:
        doubts.append("it is exported in a form that cannot be followed")
    if path in change.intent.awaited:
        doubts.append("a later ticket uses its file")
    if doubt := next(iter(doubts), "") or _taken_whole(files, path):
        yield Finding(f"{path}: `{name}` may be unused; {doubt}", path, "uncertain")
    else:
        yield Finding(f"{path}: nothing outside tests uses `{name}`", path)


def _consumers(files: Files, word: str) -> list[str]:
    return sorted(path for path in files.containing([word]) if not is_test(path))


def _taken_whole(files: Files, path: str) -> str:
    stem = PurePosixPath(path).stem
    module = re.escape(stem)
    whole = re.compile(
        rf"""\*.{{0,80}}\bfrom\s+["'][^"']*\b{module}(?:\.\w+)?["']|\b{module} import \*"""
        rf"""|\b(?:require|import|import_module)\(["'][^"']*\b{module}(?:\.\w+)?["']"""
        rf"|\b(?:getattr|vars|dir|getmembers)\({module}\b"
    )
    for other in _consumers(files, re.split(r"\W", stem)[0]):
        if whole.search(files.text(other)):
            return f"{other} takes its whole namespace"
        if other.endswith("package.json") and f"/{stem}." in files.text(other):
            return f"{other} publishes its file"
    return ""


if __name__ == "__main__":
    run_on_change(judge)
