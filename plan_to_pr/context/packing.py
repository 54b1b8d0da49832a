"""Fit files and the list of paths into what is left of a prompt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from plan_to_pr.context.excerpts import excerpt, outline
from plan_to_pr.context.selection import Pick
from plan_to_pr.context.snapshot import Snapshot, Source
from plan_to_pr.core.file_kinds import kind_of
from plan_to_pr.core.secrets import redact

# The heading and markers around each file.
_FRAME_BYTES = 200
_SMALLEST_EXCERPT_BYTES = 800
_LISTING_BYTES = 6000
_BEST_PATHS = 40
_MOST_BULK_PATHS = 10


@dataclass(frozen=True)
class Shown:
    path: str
    text: str = ""
    # False when lines are left out or redacted, so the file must not be rewritten from this.
    whole: bool = False
    withheld: str | None = None
    sibling: str | None = None

    @property
    def size(self) -> int:
        return len(self.text.encode()) + 2 * len(self.path) + _FRAME_BYTES


def pack_files(snapshot: Snapshot, picks: Sequence[Pick], room: int, focus: str) -> list[Shown]:
    """Every required file gets a share, small ones first. The others fill the rest, in order."""
    sources = snapshot.read_all([pick.path for pick in picks])
    required = [pick for pick in picks if pick.required]
    required.sort(key=lambda pick: min(pick.most_bytes, len(sources[pick.path].text)))
    packed = {}
    for place, pick in enumerate(required):
        packed[pick.path] = _fit(sources[pick.path], pick, room // (len(required) - place), focus)
        room -= packed[pick.path].size
    largest = max(room // 3, 4 * _SMALLEST_EXCERPT_BYTES)
    for pick in picks:
        if not pick.required and room > _SMALLEST_EXCERPT_BYTES:
            file = _fit(sources[pick.path], pick, min(room, largest), focus)
            if not file.withheld:
                packed[pick.path] = file
                room -= file.size
    return [packed[pick.path] for pick in picks if pick.path in packed]


def pack_listing(paths: Sequence[str], best: Sequence[str], room: int) -> str:
    """All paths if they fit. Otherwise the best, their neighbours, and counts for the rest.

    Where there are many translations, images or vendored files, those are only counted.
    """
    room = min(room, _LISTING_BYTES)
    kinds = {path: kind for path in paths if (kind := kind_of(path))}
    has_bulk = len(paths) - len(kinds) > _MOST_BULK_PATHS
    if not has_bulk and sum(len(path.encode()) + 1 for path in paths) <= room:
        return "\n".join(paths)
    near = {path.rpartition("/")[0] for path in best[:5]} | {""}

    def remoteness(path: str) -> tuple[bool, bool, int]:
        return path.rpartition("/")[0] not in near, kinds[path] != "source", path.count("/")

    chosen, left = set(), room * 4 // 5
    for path in dict.fromkeys([*best[:_BEST_PATHS], *sorted(kinds, key=remoteness)]):
        left -= len(path.encode()) + 1
        if left < 0:
            break
        chosen.add(path)
    others = (path for path in paths if path not in chosen)
    folders = Counter("/".join(p.split("/")[:-1][: 1 + (p in kinds)]) or "." for p in others)
    counts = [f"{name}/… ({n} more)" for name, n in folders.most_common(room // 5 // 50)]
    return "\n".join(sorted([*chosen, *counts]))


def fit_bytes(text: str, room: int) -> str:
    """The start of `text`. Windows are measured in bytes, and a character can take four."""
    raw = text.encode(errors="replace")
    return text if len(raw) <= room else raw[: max(0, room - 3)].decode(errors="ignore") + "…"


def _fit(source: Source, pick: Pick, room: int, focus: str) -> Shown:
    if source.withheld:
        return Shown(source.path, withheld=source.withheld)
    text, room = redact(source.text), min(room - Shown(source.path).size, pick.most_bytes)
    if len(text.encode()) <= room:
        return Shown(source.path, text, whole=text == source.text, sibling=source.sibling)
    if part := (outline if pick.as_outline else excerpt)(source.path, text, room, focus):
        return Shown(source.path, part, sibling=source.sibling)
    return Shown(source.path, withheld="does not fit in the model's window")
