"""Order a tree's files for a request: a weighted sum of signals, with no model call."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from plan_to_pr.context import signals
from plan_to_pr.context.index import Index
from plan_to_pr.context.passages import best_passage, lines_with
from plan_to_pr.context.signals import Matches, Query, Scores
from plan_to_pr.workspace.bulk import read_blobs

# Fitted by `python -m benchmarks.locate --fit`; docs/context.md says on what.
WEIGHTS = {
    "repeated words": 2.34,
    "words": 2.22,
    "main language": 2.08,
    "one line": 1.9,
    "used by a match": 1.75,
    "phrases": 1.72,
    "defines a name": 1.58,
    "folder": 1.56,
    "past commits": 1.34,
    "whole name": 1.25,
    "file name": 0.85,
    "symbols": 0.57,
    "one passage": 0.44,
    "defines a word": 0.38,
    "its test or page matches": 0.29,
    "size": 0.29,
    "changes with a match": 0.06,
}
# The cases change source files only, so they cannot tell what other kinds are worth.
FIXED_WEIGHTS = {
    "is test": -4,
    "is example": -3,
    "is doc": -4,
    "is other": -3.5,
    "is changelog": -7,
}
FIXED_WEIGHTS |= {"kind asked for": 3}
# A rough first order, which picks the files that get a closer look.
_FIRST_WEIGHTS = {"words": 3, "repeated words": 2, "symbols": 1, "phrases": 1, "file name": 1.5}
_FIRST_WEIGHTS |= {"folder": 0.5, "defines a name": 1, "past commits": 1, "whole name": 1}
_SHORTLIST = {"source": 60, "test": 10, "doc": 10, "example": 5, "other": 10, "changelog": 2}
_STANDING = ("size", "main language")
_READ_CLOSELY = 24
_ASKS_FOR = re.compile(
    r"(?i)\W*(?:(?:add|write|update|fix|improve|correct|extend)\W+(?:\w+\W+){0,2}?)?"
    r"(?:(?P<test>tests\b|test(?: for|:|\())|(?P<doc>docs\b|documentation|^document |readme)"
    r"|(?P<example>examples?\b|benchmarks?\b)|(?P<changelog>changelog)"
    r"|(?P<other>ci\b|dockerfile|makefile))"
)
# Files at the root that people name without their ending.
_KNOWN_BY_NAME = re.compile(r"\b(?:readme|changelog|contributing|pyproject|tsconfig|mypy|tox)\b")


@dataclass(frozen=True)
class Ranked:
    path: str
    score: float
    # The signals that count most for it.
    reasons: list[str]


def rank(index: Index, request: str) -> list[Ranked]:
    """Best first. A file that the request names by its path leads."""
    return order(evidence(index, request), WEIGHTS | FIXED_WEIGHTS, named_paths(index, request))


def order(
    found: Mapping[str, Scores], weights: Mapping[str, float], named: list[str]
) -> list[Ranked]:
    ranked = []
    for path, values in found.items():
        shares = {name: weights.get(name, 0) * value for name, value in values.items()}
        telling = [name for name in shares if shares[name] > 0.2 and name not in _STANDING]
        reasons = ["named"] * (path in named) + sorted(telling, key=lambda name: -shares[name])
        ranked.append(Ranked(path, math.fsum(shares.values()), reasons[:3]))
    ranked += [Ranked(path, 0, ["named"]) for path in named if path not in found]
    return sorted(ranked, key=lambda file: (file.path not in named, -file.score, file.path))


def named_paths(index: Index, request: str) -> list[str]:
    """A path, or an end of one that at most two files share."""
    found = []
    tokens = re.findall(r"[\w./-]+", request.lower().replace("\\", "/"))
    names = {token.rstrip(".").removeprefix("./") for token in tokens}
    last_steps = {name.rpartition("/")[2] for name in names}
    candidates = [path for path in index.facts if path.rpartition("/")[2].lower() in last_steps]
    for name in sorted(name for name in names if "." in name or "/" in name or "file" in name):
        exact = [path for path in candidates if path.lower() == name]
        ending = exact or [path for path in candidates if path.lower().endswith(f"/{name}")]
        found += ending if len(ending) <= 2 else []
    return list(dict.fromkeys(found))


def evidence(index: Index, request: str) -> dict[str, Scores]:
    """Each signal's value, for the files that have any chance."""
    query = Query.of(request)
    matches = Matches(index, query)
    found = {
        **signals.text_signals(index, query, matches),
        **signals.path_signals(index, query, matches),
        **signals.history_signals(index, query),
    }
    found = {name: _scaled(name, scores) for name, scores in found.items()}
    first: Scores = {}
    for name, weight in _FIRST_WEIGHTS.items():
        for path, value in found.get(name, {}).items():
            first[path] = first.get(path, 0) + weight * value
    for path in first:
        first[path] += 0.3 * math.log(index.facts[path].length)
    near = signals.graph_signals(index, first)
    paths = _shortlist(index, first)
    closest = [path for path in paths if index.kinds[path] == "source"][:_READ_CLOSELY]
    neighbours = (p for scores in near.values() for p in scores if p in index.facts)
    largest = sorted(
        index.facts, key=lambda p: (index.kinds[p] != "source", -index.facts[p].length)
    )
    paths = list(dict.fromkeys([*paths, *neighbours, *largest[:20]]))
    found |= near | signals.standing_signals(index, paths)
    found |= _passage_signals(index, closest, {w: matches.rarity[w] for w in query.words[:30]})
    asked = match.lastgroup if (match := _ASKS_FOR.match(request)) else None
    table = {path: {n: s[path] for n, s in found.items() if path in s} for path in paths}
    mentioned = _KNOWN_BY_NAME.findall(request.lower())
    for path, values in table.items():
        kind = index.kinds[path]
        if kind == "source":
            continue
        wanted = kind == asked or path.lower().partition(".")[0] in mentioned
        values["kind asked for" if wanted else f"is {kind}"] = 1
    return table


def _scaled(name: str, scores: Scores) -> Scores:
    """Against the best file, so that long and short requests weigh alike."""
    if name == "whole name":
        return scores
    best = max(scores.values(), default=0) + 1
    return {path: value / best for path, value in scores.items()}


def _shortlist(index: Index, first: Scores) -> list[str]:
    left, paths = dict(_SHORTLIST), []
    for path in sorted(first, key=lambda path: (-first[path], path)):
        left[index.kinds[path]] -= 1
        if left[index.kinds[path]] >= 0:
            paths.append(path)
    return paths


def _passage_signals(index: Index, paths: list[str], words: Scores) -> dict[str, Scores]:
    entries = map(index.repo.tree(index.tree).__getitem__, paths)
    found: dict[str, Scores] = {"one line": {}, "one passage": {}}
    for path, raw in zip(paths, read_blobs(index.repo, entries), strict=True):
        hits = lines_with(raw.decode(errors="replace"), words)
        found["one line"][path] = best_passage(hits, words, 1)
        found["one passage"][path] = best_passage(hits, words, 12)
    return {name: _scaled(name, scores) for name, scores in found.items()}
