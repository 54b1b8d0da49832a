"""Where in a text a request's words come together."""

from collections import defaultdict
from collections.abc import Mapping

_MOST_HITS = 2000


def lines_with(text: str, words: Mapping[str, float]) -> dict[int, set[str]]:
    """By line number. A stem is looked for as plain letters, which is quick and near enough."""
    lowered = text.lower()
    found: dict[int, set[str]] = defaultdict(set)
    for word in words:
        letters = word.removesuffix("y") if len(word) > 4 else word
        line = position = 0
        for _ in range(_MOST_HITS if len(word) > 2 or not word.isascii() else 0):
            hit = lowered.find(letters, position)
            if hit < 0:
                break
            line += lowered.count("\n", position, hit)
            found[line].add(word)
            position = hit + 1
    return found


def best_passage(hits: Mapping[int, set[str]], words: Mapping[str, float], lines: int) -> float:
    """The most weight of different words that a run of so many lines holds."""
    seen: dict[str, int] = {}
    best = 0.0
    for line in sorted(hits):
        seen |= dict.fromkeys(sorted(hits[line]), line)
        weight = sum(words[word] for word, last in seen.items() if line - last < lines)
        best = max(best, weight)
    return best
