"""Turn text into search terms, so that `parseHeaders` and "parsing a header" meet."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from operator import add
from zlib import crc32

_LONGEST_WORD = 80
_SEPARATORS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256)
)
# Chinese and Japanese have no spaces, so each character is a part, and pairs stand in for words.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_PART = re.compile(rf"[A-Z]+s?(?![a-z])|[{_IDEOGRAPHS}]|[A-Z]?[^\W\dA-Z_{_IDEOGRAPHS}]+|\d+")
_ENDING = re.compile(r"(?:[ai]?tions?|ments?|ings?|ers?|ors?|ed|ly|(?<![su])s)$")
_LONGEST_ENDING, _SHORTEST_STEM = 6, 3
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be been but by can do does for from has have if in into is it its
        no not of on or s should so t than that the their then there these this to was we when
        where which while will with without would you add adds added allow bug chore don doesn
        ensure feat fix fixed fixes improve instead make more new now only please refactor some
        support update use using""",
    )
)


def parts(text: str) -> list[str]:
    """`HTTPServer_v2` gives http, server, v and 2."""
    return list(map(str.lower, _PART.findall(text)))


def stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if ending := _ENDING.search(word, max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)):
        word = word[: ending.start()]
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    if len(word) > 5 and word.endswith("at"):
        word = word[:-2]
    elif len(word) > 4 and word.endswith("ct"):
        word = word[:-1]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def joined(pieces: list[str]) -> str:
    return stem("".join(pieces))


def keywords(text: str) -> list[str]:
    """The stems that say what a text is about, in order, once each."""
    words = (part for part in parts(text) if len(part) > 1 or not part.isascii())
    return list(dict.fromkeys(stem(word) for word in words if word not in _FILLER))


def word_pairs(text: str) -> list[str]:
    """Neighbours run together: "app context" finds `AppContext`, "data class" `dataclass`."""
    pairs = (pair for pair in pairwise(parts(text)) if not _FILLER.issuperset(pair))
    return list(dict.fromkeys(joined(list(pair)) for pair in pairs))


def identifiers(text: str) -> list[str]:
    """The names of several parts that a text spells out, such as `get_db` or `no-undef`."""
    names = map(parts, re.findall(r"\w+(?:-\w+)*", text) + re.findall(r"\w+", text))
    return list(dict.fromkeys(joined(name) for name in names if len(name) > 1))


def term_id(term: str) -> int:
    return crc32(term.encode(errors="replace"))


def count_terms(raw: bytes) -> dict[int, int]:
    counts: dict[int, int] = {}
    so_far = counts.get
    for word, times in Counter(raw.translate(_SEPARATORS).split()).items():
        for term in _word_terms(word[:_LONGEST_WORD]):
            counts[term] = so_far(term, 0) + times
    return counts


@lru_cache(maxsize=100_000)
def _word_terms(word: bytes) -> tuple[int, ...]:
    if word.isalpha() and word.islower():
        return (_stem_id(word.decode()),)
    pieces = parts(word.decode(errors="replace"))
    if len(pieces) < 2:
        return tuple(map(_stem_id, pieces))
    return tuple({*map(_stem_id, [*pieces, *map(add, pieces, pieces[1:]), "".join(pieces)])})


@lru_cache(maxsize=100_000)
def _stem_id(word: str) -> int:
    return term_id(stem(word))
