"""Fit files and the list of paths into what is left of a prompt."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from plan_to_pr.context.ranking import keywords
from plan_to_pr.context.snapshot import Snapshot, Source
from plan_to_pr.core.secrets import redact
from plan_to_pr.workspace.textfile import split_lines

# The heading and markers around each file.
_FRAME_BYTES = 200
_SMALLEST_EXCERPT_BYTES = 800
_CHUNK_LINES = 20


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


def pack_files(
    snapshot: Snapshot, needed: Sequence[str], helpful: Sequence[str], room: int, focus: str
) -> list[Shown]:
    """Every needed file gets a share, small ones first. Helpful ones fill the rest, in order."""
    words = keywords(focus)[:60]
    sources = sorted(map(snapshot.read, dict.fromkeys(needed)), key=lambda s: len(s.text))
    packed = {}
    for index, source in enumerate(sources):
        packed[source.path] = _fit(source, room // (len(sources) - index), words)
        room -= packed[source.path].size
    shown = [packed[path] for path in dict.fromkeys(needed)]
    largest = max(room // 3, 4 * _SMALLEST_EXCERPT_BYTES)
    for path in dict.fromkeys(helpful):
        if path not in packed and room > _SMALLEST_EXCERPT_BYTES:
            file = _fit(snapshot.read(path), min(room, largest), words)
            if not file.withheld:
                shown.append(file)
                room -= file.size
    return shown


def pack_listing(paths: Sequence[str], best: Sequence[str], room: int) -> str:
    """All paths if they fit. Otherwise the best and the shallowest, and counts for the rest."""
    if sum(len(path.encode()) + 1 for path in paths) <= room:
        return "\n".join(paths)
    chosen, left = set(), room * 4 // 5
    for path in dict.fromkeys([*best[:150], *sorted(paths, key=lambda p: p.count("/"))]):
        left -= len(path.encode()) + 1
        if left < 0:
            break
        chosen.add(path)
    folders = Counter("/".join(p.split("/")[:-1][:2]) or "." for p in paths if p not in chosen)
    counts = [f"{name}/… ({n} more)" for name, n in folders.most_common(room // 5 // 50)]
    return "\n".join(sorted([*chosen, *counts]))


def fit_bytes(text: str, room: int) -> str:
    """The start of `text`. Windows are measured in bytes, and a character can take four."""
    raw = text.encode(errors="replace")
    return text if len(raw) <= room else raw[: max(0, room - 3)].decode(errors="ignore") + "…"


def _fit(source: Source, room: int, words: list[str]) -> Shown:
    if source.withheld:
        return Shown(source.path, withheld=source.withheld)
    text = redact(source.text)
    file = Shown(source.path, text, whole=text == source.text, sibling=source.sibling)
    if file.size <= room:
        return file
    excerpt = _excerpt(text, room - Shown(source.path).size, words)
    if not excerpt:
        return Shown(source.path, withheld="does not fit in the model's window")
    return Shown(source.path, excerpt, sibling=source.sibling)


def _excerpt(text: str, room: int, words: list[str]) -> str:
    """The start, where imports are, the end, where new code goes, and the best matches between."""
    lines = split_lines(text)
    chunks = ["".join(lines[i : i + _CHUNK_LINES]) for i in range(0, len(lines), _CHUNK_LINES)]
    found = [{word for word in words if word in lowered} for lowered in map(str.lower, chunks)]
    spread = Counter(word for present in found for word in present)
    own = [sum(1 / spread[word] for word in present) for present in found]
    # A definition usually runs on into the chunk after the one that names it.
    scores = [score + (own[i - 1] / 2 if i else 0) for i, score in enumerate(own)]
    best = sorted(range(len(chunks)), key=lambda i: -scores[i])
    chosen = set()
    for index in dict.fromkeys([*best[:1], 0, len(chunks) - 1, *best] if chunks else []):
        size = len(chunks[index].encode()) + 40
        if size <= room:
            chosen.add(index)
            room -= size
    parts = []
    for index, chunk in enumerate(chunks):
        if index in chosen:
            parts.append(chunk)
        elif index == 0 or index - 1 in chosen:
            parts.append("[… lines left out …]\n")
    return "".join(parts) if chosen else ""
