"""Read the Cobertura or LCOV report that a test run wrote."""

import difflib
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from plan_to_pr.core.limits import MAX_DATA_BYTES
from plan_to_pr.core.text import decode_saved
from plan_to_pr.gates.change import Change

_USUAL_REPORTS = (
    *("coverage.xml", "cobertura.xml", "lcov.info", "coverage.lcov", "coverage/lcov.info"),
    *("coverage/cobertura-coverage.xml", "coverage/coverage.xml", "reports/coverage.xml"),
    *("target/site/cobertura/coverage.xml", "target/lcov.info"),
)


def report_files(folder: Path, configured: Path | None) -> list[Path]:
    """Those that exist. A link could lead out of the worktree."""
    found = [configured] if configured else [folder / name for name in _USUAL_REPORTS]
    return [path for path in found if path.is_file() and path.resolve() == path]


def missed_lines(
    report: Path, root: Path, folder: str, paths: Collection[str]
) -> dict[str, set[int]] | None:
    """For each of the repository's files in the report. None if it cannot be read."""
    if report.stat().st_size > MAX_DATA_BYTES:
        return None
    text = decode_saved(report.read_bytes())
    hits: dict[str, dict[int, int]] = {}
    try:
        for names, lines in _cobertura(text) if text.lstrip().startswith("<") else _lcov(text):
            places = ((root / folder / name.replace("\\", "/")).resolve() for name in names)
            inside = (
                str(place.relative_to(root)) for place in places if place.is_relative_to(root)
            )
            if path := next((path for path in inside if path in paths), None):
                counts = hits.setdefault(path, {})
                for number, count in lines:
                    counts[number] = counts.get(number, 0) + count
    except (ElementTree.ParseError, ValueError, KeyError):
        return None
    return {path: {n for n, count in lines.items() if not count} for path, lines in hits.items()}


_Measured = Iterator[tuple[list[str], list[tuple[int, int]]]]


def _cobertura(text: str) -> _Measured:
    report = ElementTree.fromstring(text.lstrip())
    sources = [(source.text or "").strip() for source in report.iter("source")]
    for unit in report.iter("class"):
        names = [str(PurePosixPath(source, unit.attrib["filename"])) for source in [*sources, ""]]
        lines = (line.attrib for line in unit.iter("line"))
        yield names, [(int(line["number"]), int(line["hits"])) for line in lines]


def _lcov(text: str) -> _Measured:
    for record in f"\n{text}".split("\nSF:")[1:]:
        name, *rest = record.split("\n")
        fields = (line[3:].split(",") for line in rest if line.startswith("DA:"))
        yield [name.strip()], [(int(number), int(count)) for number, count, *_ in fields]


def changed_lines(change: Change, path: str) -> list[int]:
    before, after = (side.text(path).split("\n") for side in (change.before, change.after))
    steps = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [n + 1 for step, _, _, start, end in steps if step != "equal" for n in range(start, end)]
