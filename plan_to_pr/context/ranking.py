"""Order a tree's files by the words that they share with a request."""

import math
import os
import re
from collections import defaultdict

from plan_to_pr.context.snapshot import Snapshot

_MOST_WORDS = 16
_FILLER = re.compile(
    r"the|and|for|that|with|from|this|when|into|should|which|add|new|make|use|can|are|not|its|all"
)
_MINOR = re.compile(r"(?i)(^|/)(docs?|examples?|benchmarks?|fixtures|\.github)/|\.(md|rst|txt|po)$")
_NOISE = re.compile(r"(?i)(^|/)(vendor|node_modules|third_party|dist)/|\.(min\.\w+|map|svg|snap)$")
_OVERVIEW = re.compile(r"(?i)readme(\.\w+)?|pyproject\.toml|package\.json|go\.mod|cargo\.toml")


def keywords(text: str) -> list[str]:
    words = (word.lower() for word in re.findall(r"[^\W\d]\w{2,40}", text))
    stems = (w if len(w) < 6 else re.sub(r"(ing|ed|es|s)$", "", w) for w in words)
    return [word for word in dict.fromkeys(stems) if not _FILLER.fullmatch(word)]


def rank_files(snapshot: Snapshot, text: str) -> list[str]:
    """Best first. Files that share no word are left out, except the README and the manifest."""
    paths = [path for path in snapshot.paths() if not _NOISE.search(path)]
    scores: defaultdict[str, float] = defaultdict(float)
    for word in keywords(text)[:_MOST_WORDS]:
        # As UTF-8 whatever the locale, which may have no way to spell the word.
        matches = snapshot.repo.count_matches(snapshot.tree, os.fsdecode(word.encode()))
        rarity = math.log(1 + len(paths) / (1 + len(matches)))
        for path in paths:
            hits = matches.get(path, 0)
            if weight := hits / (hits + 2) + 1.5 * (word in path.lower()):
                scores[path] += rarity * weight * (0.5 if _MINOR.search(path) else 1)
    ranked = sorted(scores, key=lambda path: (-scores[path], path))
    overview = [path for path in paths if _OVERVIEW.fullmatch(path)]
    return list(dict.fromkeys([*ranked[:6], *overview, *ranked]))
