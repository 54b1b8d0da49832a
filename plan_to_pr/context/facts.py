"""What the index knows about one blob."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from plan_to_pr.context import syntax
from plan_to_pr.context.terms import count_terms, joined, parts, term_id
from plan_to_pr.core.file_kinds import Kind, looks_generated
from plan_to_pr.workspace.textfile import is_binary

_HEADER = 4
_MOST_USES = 0xFFFF
_MOST_IN_NAMES = 0x7FFF
_DEFINED = 1 << 31
# Old news and long tables of data say no more than their start does.
_BYTES_READ = {"changelog": 4000, "other": 32_000}


class Facts(NamedTuple):
    """Terms are kept as checksums, so the cache holds no text of a file but its imports."""

    # In terms. Zero for a file that is empty, binary or generated.
    length: int
    definitions: int
    imports: str
    terms: "array[int]"
    counts: "array[int]"

    def matches(self, wanted: set[int]) -> Iterator[tuple[int, int, int, bool]]:
        """Each term found, its uses, the defined names that hold it, and whether it is one."""
        for term in wanted.intersection(self.terms):
            count = self.counts[bisect_left(self.terms, term)]
            yield term, count & _MOST_USES, count >> 16 & _MOST_IN_NAMES, count >= _DEFINED

    def to_bytes(self) -> bytes:
        imports = self.imports.encode()
        header = array("I", [self.length, self.definitions, len(self.terms), len(imports)])
        return (header + self.terms + self.counts).tobytes() + imports

    @classmethod
    def from_bytes(cls, raw: bytes) -> "Facts":
        length, definitions, size, imports = array("I", raw[: 4 * _HEADER])
        end = len(raw) - imports
        terms, counts = array("I", raw[4 * _HEADER : end - 4 * size]), raw[end - 4 * size : end]
        return cls(length, definitions, raw[end:].decode(), terms, array("I", counts))


def facts_key(blob: str, path: str, kind: Kind) -> str:
    """Everything that `gather` depends on."""
    return f"{blob} {syntax.grammar_of(path)} {kind}"


def gather(path: str, kind: Kind, raw: bytes) -> Facts:
    if is_binary(raw) or (kind != "doc" and looks_generated(raw)):
        raw = b""
    raw = raw[: _BYTES_READ.get(kind)]
    names, imports = [], []
    if raw and kind == "source":
        parsed = syntax.parse(path, raw.decode("utf-8-sig", errors="replace"))
        names, imports = [definition.name for definition in parsed.definitions], parsed.imports
    elif raw and kind == "test":
        imports = syntax.parse_imports(path, raw.decode("utf-8-sig", errors="replace"))
    counts = count_terms(raw)
    length = sum(counts.values())
    if length > _MOST_USES:
        counts = {term: min(uses, _MOST_USES) for term, uses in counts.items()}
    for term, times in count_terms(" ".join(names).encode()).items():
        counts[term] = counts.get(term, 0) | min(times, _MOST_IN_NAMES) << 16
    for term in {term_id(joined(parts(name))) for name in set(names)}:
        counts[term] = counts.get(term, 0) | _DEFINED
    terms = sorted(counts)
    packed = array("I", map(counts.__getitem__, terms))
    return Facts(length, len(names), "\n".join(imports), array("I", terms), packed)
