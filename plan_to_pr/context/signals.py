"""The evidence that a file is the one a request is about. Each signal is a number a file."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

from plan_to_pr.context.index import Index
from plan_to_pr.context.terms import identifiers, joined, keywords, parts, stem, term_id, word_pairs
from plan_to_pr.core.file_kinds import extension, subject_of

Scores = dict[str, float]

_MOST_TERMS = 200
_SEEDS = 5


@dataclass(frozen=True)
class Query:
    text: str
    words: list[str]
    pairs: list[str]
    names: list[str]

    @classmethod
    def of(cls, text: str) -> "Query":
        # A conventional commit's type, and an issue's number, say nothing about the code.
        text = re.sub(r"^(feat|fix|perf|chore|refactor)\b|#\d+", "", text.strip())
        lists = (keywords(text), word_pairs(text), identifiers(text))
        return cls(text, *(terms[:_MOST_TERMS] for terms in lists))


class Matches:
    """Where a query's terms occur, and how rare each is."""

    def __init__(self, index: Index, query: Query) -> None:
        ids = {term_id(term): term for term in (*query.words, *query.pairs, *query.names)}
        wanted = set(ids)
        self.by_term: dict[str, list[tuple[str, int, int, bool]]] = {t: [] for t in ids.values()}
        for path, facts in index.facts.items():
            for number, uses, in_names, defined in facts.matches(wanted):
                self.by_term[ids[number]].append((path, uses, in_names, defined))
        sources = sum(kind == "source" for kind in index.kinds.values())
        self.rarity = {}
        for term, found in self.by_term.items():
            in_sources = sum(index.kinds[path] == "source" for path, *_ in found)
            among = _rarity(in_sources, sources) + _rarity(len(found), len(index.facts))
            self.rarity[term] = among / 2


def _rarity(holders: int, files: int) -> float:
    return math.log(1 + (files - holders + 0.5) / (holders + 0.5))


def text_signals(index: Index, query: Query, matches: Matches) -> dict[str, Scores]:
    found: dict[str, Scores] = defaultdict(lambda: defaultdict(float))
    usual = sum(facts.length for facts in index.facts.values()) / max(1, len(index.facts))
    damping = {path: 0.25 + 0.75 * facts.length / usual for path, facts in index.facts.items()}
    for term in query.words:
        rarity = matches.rarity[term]
        for path, uses, in_names, _ in matches.by_term.get(term, []):
            found["words"][path] += rarity * uses / (uses + 1.5 * damping[path])
            found["repeated words"][path] += rarity * uses / (uses + 12 * damping[path])
            if in_names:
                found["symbols"][path] += rarity * in_names / (in_names + 1)
    for term in dict.fromkeys([*query.pairs, *query.names]):
        for path, uses, _, _ in matches.by_term.get(term, []):
            found["phrases"][path] += matches.rarity[term] * uses / (uses + damping[path])
    for term, holders in matches.by_term.items():
        definers = [path for path, _, _, defined in holders if defined]
        signal = "defines a name" if term in query.names else "defines a word"
        for path in definers:
            found[signal][path] += matches.rarity[term] / math.sqrt(len(definers))
    return found


def path_signals(index: Index, query: Query, matches: Matches) -> dict[str, Scores]:
    terms, words = set(matches.by_term), set(query.words)

    starts = {word[:end] for word in words for end in range(3, len(word))} | words

    @cache
    def in_segment(segment: str) -> frozenset[str]:
        stems, whole = _name_terms(segment)
        return frozenset(terms.intersection([*stems, whole]))

    @cache
    def in_folder(folder: str) -> frozenset[str]:
        return frozenset().union(*map(in_segment, folder.split("/")))

    @cache
    def share_named(name: str) -> float:
        """A short form counts: `auth` is named by "authentication"."""
        stems, whole = _name_terms(name)
        return 1 if whole in terms else sum(map(starts.__contains__, stems)) / max(1, len(stems))

    names = {path: _own_name(path) for path in index.facts}
    hits = {
        "file name": {path: in_segment(name) for path, name in names.items()},
        "folder": {path: in_folder(path.rpartition("/")[0]) for path in names},
    }
    found: dict[str, Scores] = {}
    for signal, by_path in hits.items():
        spread = Counter(term for present in by_path.values() for term in present)
        rarity = {term: _rarity(holders, len(names)) for term, holders in spread.items()}
        found[signal] = {p: sum(map(rarity.__getitem__, ts)) for p, ts in by_path.items() if ts}
    found["whole name"] = {p: share**2 for p, n in names.items() if (share := share_named(n))}
    return found


@lru_cache(maxsize=20_000)
def _name_terms(name: str) -> tuple[list[str], str]:
    pieces = parts(name)
    return [stem(piece) for piece in pieces], joined(pieces)


def _own_name(path: str) -> str:
    folder, _, name = path.rpartition("/")
    name = name.lstrip(".").partition(".")[0]
    return folder.rpartition("/")[2] if name in ("__init__", "index", "mod") else name


def standing_signals(index: Index, paths: list[str]) -> dict[str, Scores]:
    """What makes a file likely to change, whatever is asked."""
    sizes: Counter[str] = Counter()
    for path, kind in index.kinds.items():
        if kind == "source":
            sizes[extension(path)] += index.facts[path].length
    total = sizes.total() or 1
    sources = [path for path in paths if index.kinds[path] == "source"]
    return {
        "size": {path: math.log(index.facts[path].length) for path in paths},
        "main language": {path: sizes[extension(path)] / total for path in sources},
    }


def graph_signals(index: Index, first: Mapping[str, float]) -> dict[str, Scores]:
    """What the best matches so far lend to their neighbours."""
    found: dict[str, Scores] = defaultdict(lambda: defaultdict(float))
    ranked = sorted(first, key=lambda path: (-first[path], path))
    for path, share in _seeds(index, first, ranked, "source"):
        used = index.imports(path)
        for other in used:
            found["used by a match"][other] += share / math.sqrt(len(used))
        together = [change.paths for change in index.history if path in change.paths]
        for other in (other for paths in together for other in paths if other != path):
            found["changes with a match"][other] += share / (len(together) + 2)
    subjects: Scores = defaultdict(float)
    for kind in ("test", "doc"):
        for path, share in _seeds(index, first, ranked, kind):
            subjects[subject_of(path)] += share
    for path in ranked[:300]:
        if index.kinds[path] == "source" and subject_of(path) in subjects:
            found["its test or page matches"][path] = subjects[subject_of(path)]
    return found


def _seeds(
    index: Index, scores: Mapping[str, float], ranked: list[str], kind: str
) -> list[tuple[str, float]]:
    best = [path for path in ranked if index.kinds[path] == kind][:_SEEDS]
    odds = [math.exp(scores[path] - scores[best[0]]) for path in best]
    return [(path, chance / sum(odds)) for path, chance in zip(best, odds, strict=True)]


def history_signals(index: Index, query: Query) -> dict[str, Scores]:
    words = set(query.words)
    shared = [words.intersection(keywords(change.subject)) for change in index.history]
    spread = Counter(word for present in shared for word in present)
    mentions: dict[str, Scores] = defaultdict(lambda: defaultdict(float))
    for change, present in zip(index.history, shared, strict=True):
        for path in index.facts.keys() & change.paths:
            for word in present:
                mentions[path][word] += 1 / math.sqrt(len(change.paths))
    alike = {
        path: sum(_rarity(spread[w], len(shared)) * n / (n + 1) for w, n in sorted(counts.items()))
        for path, counts in mentions.items()
    }
    return {"past commits": alike}
