"""Which files each prompt gets, in what form, and how much of each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from plan_to_pr.context.index import Index
from plan_to_pr.context.ranking import Ranked
from plan_to_pr.core.file_kinds import extension, kind_of, subject_of
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.workspace.objects import Entry

_README = re.compile(r"(?i)readme(\.\w+)?")
# By the ending of the code that they describe.
_MANIFESTS = {
    "pyproject.toml": ("py",),
    "setup.py": ("py",),
    "package.json": ("js", "jsx", "mjs", "cjs", "ts", "tsx"),
    "go.mod": ("go",),
    "Cargo.toml": ("rs",),
    **dict.fromkeys(("pom.xml", "build.gradle", "build.gradle.kts"), ("java", "kt")),
    "Gemfile": ("rb",),
    "composer.json": ("php",),
}
_FIXTURES = re.compile(r"conftest\.py|(spec|test)_helper\.\w+|(setupTests|\w+\.setup)\.[jt]s")
_ABOUT_THE_PROJECT = re.compile(r"(?i)(^|/)(\.\w+/|(contributing|code_of|agents|claude|authors))")
_PAGES_ABOUT_CODE = re.compile(r"(?i)(^|/)(api|ref|reference)\b")
# A file whose score is this far below the best is about a hundred times less likely to change.
_FAR_BEHIND = 4.5
_LIKELY_BYTES = (16_000, 10_000, 6000)
_OUTLINE_BYTES = 1400
_LARGEST_EXCERPT_BYTES = 16_000
_NEIGHBOURS = 4
_TO_CHANGE_BYTES = {"source": 32_000, "test": 12_000, "doc": 8000, "changelog": 1500, None: 3000}


@dataclass(frozen=True)
class Pick:
    path: str
    role: str
    # A file over this size is shown in part.
    most_bytes: int
    as_outline: bool = False
    # It gets a share of the room before any other file, and is named even if it cannot be shown.
    required: bool = False


def for_plan(index: Index, ranked: Sequence[Ranked]) -> list[Pick]:
    """The likeliest files, outlines of the next, and one of each kind that a change also needs."""
    named = _named(ranked)
    others = [file for file in ranked if file.path not in named]
    close = [file.path for file in others if file.score > others[0].score - _FAR_BEHIND]
    code = [path for path in close if index.kinds[path] == "source" or path in close[:2]]
    picks = [Pick(path, "named in the request", _LIKELY_BYTES[0]) for path in named[:2]]
    picks += [Pick(path, "named in the request", _LIKELY_BYTES[1]) for path in named[2:6]]
    sizes = _LIKELY_BYTES[min(len(named), 2) :]
    picks += [Pick(path, "likely to change", n) for path, n in zip(code, sizes, strict=False)]
    likely = [pick.path for pick in picks]
    picks += _test_and_fixtures(index, likely, ranked)
    picks += [Pick(path, "page to update", 2000) for path in _pages(index, likely, ranked)]
    picks += [Pick(path, "overview", 1500) for path in _overview(index, likely)]
    matching = [f.path for f in others if f.reasons and index.kinds[f.path] == "source"]
    related = [path for path in matching if path not in likely][:_NEIGHBOURS]
    picks += [Pick(path, "related", _OUTLINE_BYTES, as_outline=True) for path in related]
    changelogs = (p for p, kind in index.kinds.items() if kind == "changelog" and "/" not in p)
    return _once([*picks, *(Pick(path, "changelog", 500) for path in list(changelogs)[:1])])


def for_task(
    index: Index,
    ranked: Sequence[Ranked],
    *,
    present: Mapping[str, Entry],
    asked: Sequence[str],
    written: Sequence[str],
    used: Sequence[str],
    suggested: Sequence[str],
) -> list[Pick]:
    """`written` may hold files that are yet to be created."""
    paths = [file.path for file in ranked]
    picks = [Pick(path, "asked for", MAX_FILE_BYTES, required=True) for path in asked]
    picks += [
        Pick(path, "to change", _bytes_to_change(path, present[path].size), required=True)
        for path in written
        if path in present
    ]
    picks += [Pick(path, "named in the task", _LIKELY_BYTES[1]) for path in _named(ranked)[:4]]
    picks += [Pick(path, "used", 6000) for path in used]
    picks += [Pick(path, "suggested", 600 if _is_bulk(path) else 3500) for path in suggested]
    code = [path for path in written if kind_of(path) in ("source", "test", "example")]
    if code:
        picks += _test_and_fixtures(index, [*code, *used], ranked, [pick.path for pick in picks])
    near = {other for path in code for other in index.imports(path)}
    near |= {other for path in code for other in index.importers_of(path)}
    new_in = {path.rpartition("/")[0] for path in code if path not in present}
    near |= {f.path for f in ranked if f.reasons and f.path.rpartition("/")[0] in new_in}
    # Some languages import a folder.
    near |= {path for path in index.kinds if path.rpartition("/")[0] in used}
    near -= {pick.path for pick in picks}
    best = [p for p in dict.fromkeys([*paths, *sorted(near)]) if p in near]
    best = [path for path in best if index.kinds[path] == "source"][:_NEIGHBOURS]
    return _once([*picks, *(Pick(p, "neighbour", _OUTLINE_BYTES, as_outline=True) for p in best)])


def _named(ranked: Sequence[Ranked]) -> list[str]:
    return [file.path for file in ranked if "named" in file.reasons]


def _bytes_to_change(path: str, size: int) -> int:
    most = _TO_CHANGE_BYTES.get(kind_of(path), 12_000)
    return most if size <= most else min(most, _LARGEST_EXCERPT_BYTES)


def _is_bulk(path: str) -> bool:
    return kind_of(path) in ("changelog", None)


def _test_and_fixtures(
    index: Index, subjects: Sequence[str], ranked: Sequence[Ranked], shown: Sequence[str] = ()
) -> Iterator[Pick]:
    def is_test(path: str) -> bool:
        return index.kinds.get(path) == "test" and not _FIXTURES.fullmatch(path.rpartition("/")[2])

    test = next(filter(is_test, shown), None)
    if test is None:
        candidates = _tests_by_fit(index, subjects, ranked)
        if (test := next(filter(is_test, [*candidates, *index.kinds]), None)) is None:
            return
        yield Pick(test, "test to follow", 3000)
    fixtures = [
        path
        for path in index.kinds
        if _FIXTURES.fullmatch(path.rpartition("/")[2])
        and test.startswith(path[: path.rfind("/") + 1])
    ]
    for path in sorted(fixtures, key=len)[-2:]:
        yield Pick(path, "test fixtures", 2500, as_outline=True)


def _tests_by_fit(index: Index, subjects: Sequence[str], ranked: Sequence[Ranked]) -> list[str]:
    """A test of the code in question wins, unless another matches the request far better."""
    scores = {file.path: file.score for file in ranked if index.kinds[file.path] == "test"}
    worst = min(scores.values(), default=0)
    for place, path in enumerate(subjects[:2], start=1):
        for test in index.tests_of(path):
            bonus = _FAR_BEHIND if subject_of(test) == subject_of(path) else 1
            scores[test] = scores.get(test, worst) + bonus / place**2
    return sorted(scores, key=lambda test: -scores[test])


def _pages(index: Index, likely: Sequence[str], ranked: Sequence[Ranked]) -> list[str]:
    """The best match, and the reference: a page that lists names has few of a request's words."""
    pages = [p for p, kind in index.kinds.items() if kind == "doc"]
    pages = [page for page in pages if not _ABOUT_THE_PROJECT.search(page)]
    places = {file.path: place for place, file in enumerate(ranked) if file.reasons}
    pages.sort(key=lambda page: (places.get(page, len(ranked)), page.count("/")))
    subjects = [subject_of(path) for path in likely[:1]]
    reference = [page for page in pages if subject_of(page) in subjects]
    reference += filter(_PAGES_ABOUT_CODE.search, pages)
    return [*(page for page in pages[:1] if page in places), *reference[:1]]


def _overview(index: Index, likely: Sequence[str]) -> list[str]:
    endings = set(map(extension, likely))
    manifests = [name for name in _MANIFESTS if name in index.kinds]
    manifests.sort(key=lambda name: endings.isdisjoint(_MANIFESTS[name]))
    return [*list(filter(_README.fullmatch, index.kinds))[:1], *manifests[:1]]


def _once(picks: Iterable[Pick]) -> list[Pick]:
    first: dict[str, Pick] = {}
    for pick in picks:
        first.setdefault(pick.path, pick)
    return list(first.values())
