"""The baseline: plain BM25 over each text file's path and content, with identifiers split."""

import math
import re
from collections import Counter

from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.workspace.bulk import read_blobs
from plan_to_pr.workspace.repository import Repository

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def _words(text: str) -> Counter[str]:
    return Counter(map(str.lower, _WORD.findall(text)))


class Bm25:
    def __init__(self, repo: Repository, commit: str) -> None:
        entries = repo.tree(commit).items()
        files = {path: e for path, e in entries if e.is_file and e.size <= MAX_FILE_BYTES}
        self._counts = {
            path: _words(f"{path} {raw.decode(errors='replace')}")
            for path, raw in zip(files, read_blobs(repo, files.values()), strict=True)
            if b"\0" not in raw
        }
        lengths = {path: counts.total() for path, counts in self._counts.items()}
        usual = sum(lengths.values()) / len(lengths)
        self._damping = {path: 1.2 * (0.25 + 0.75 * n / usual) for path, n in lengths.items()}

    def rank(self, request: str) -> list[str]:
        scores = dict.fromkeys(self._counts, 0.0)
        for word in _words(request):
            uses = {path: counts[word] for path, counts in self._counts.items() if word in counts}
            rarity = math.log(1 + (len(scores) - len(uses) + 0.5) / (len(uses) + 0.5))
            for path, times in uses.items():
                scores[path] += rarity * times / (times + self._damping[path])
        return sorted(scores, key=lambda path: -scores[path])
