"""Catch a reply that would silently destroy code. It is judged before anything is written."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from plan_to_pr.core.file_kinds import is_test
from plan_to_pr.core.text import shorten, words_in
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.definitions import Definitions, body_of, definitions_in, is_private
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.removals import Removals
from plan_to_pr.gates.script import run_on_change

_PLACEHOLDER = re.compile(
    r"(?:pass +)?(?:#|//|\{?/\*|<!--|--|\.\.\.|…|\(|\[)[\s.…(\[#]{0,9}(?:"
    r"(?:the )?(?:rest|remainder)\b.{0,40}\b(?:unchanged|same|omitted|as before|as is)\b"
    r"|(?:the )?rest of (?:the )?(?:file|code|class|module|methods|tests|function)s?\W{0,9}$"
    r"|(?:keep )?(?:existing|previous|other|original|remaining|unchanged) "
    r"(?:code|methods?|functions?|imports|tests|content|implementation|logic)"
    r"(?: (?:here|unchanged|omitted|remains?|stays?|goes|the same|as before)){0,3}\W{0,9}$"
    r"|(?:code )?(?:unchanged|omitted for brevity|same as before)\W{0,9}$)",
    re.IGNORECASE,
)
_REMOVALS = (" would lose", " would be deleted")
_MOST_NAMED = 15
_MOST_COMPARED = 200
_MOST_SEARCHED = 40
# The share of its lines that a definition keeps when it is renamed.
_ALIKE = 0.6


@dataclass(frozen=True)
class Rewrite:
    path: str
    # As the last commit has it; empty for a new file.
    committed: str
    # None deletes the file.
    proposed: str | None
    # Sent whole, not as edits.
    whole: bool = False
    # As it was before the ticket's first task, given only for a file sent whole.
    at_ticket_start: str = ""


@dataclass(frozen=True)
class _Arrived:
    """What is new anywhere in the change."""

    names: set[str]
    lines: set[str]
    definitions: list[tuple[Rewrite, str]]

    @cached_property
    def bodies(self) -> list[frozenset[str]]:
        return [body_of(rewrite.proposed or "", name) for rewrite, name in self.definitions]


def judge(change: Change) -> list[Finding]:
    rewrites = [
        Rewrite(
            path,
            change.before.text(path),
            change.after.text(path) if path in change.after.paths else None,
            path in change.sent_whole,
            change.sent_whole.get(path, ""),
        )
        for path in change.paths
    ]
    intent = change.intent
    findings = find_lost_code(rewrites, intent.text, {*intent.deletes, *intent.dropped})
    return findings if intent.task else [_for_a_person(finding) for finding in findings]


def _for_a_person(finding: Finding) -> Finding:
    """People list no deletions, and nearly always mean theirs."""
    is_removal = finding.message.removeprefix(finding.path).startswith(_REMOVALS)
    return replace(finding, result="uncertain") if is_removal else finding


def find_lost_code(
    rewrites: Sequence[Rewrite], task_text: str, excused: Collection[str]
) -> list[Finding]:
    """`excused` holds the names and paths that the plan or the reply drops on purpose."""
    definitions = [(r, *definitions_in(r.path, r.committed, r.proposed or "")) for r in rewrites]
    fresh = [(r, name) for r, old, new in definitions for name in sorted(new.names - old.names)]
    arrived = _Arrived(
        {_identity(name) for _, name in fresh},
        {line for r in rewrites for line in _lines(r.proposed or "") - _lines(r.committed)},
        fresh[:_MOST_SEARCHED],
    )
    meant = Removals(task_text, excused)
    return [
        Finding(f"{rewrite.path} {loss}", rewrite.path)
        for rewrite, old, new in definitions
        for loss in _losses(rewrite, old, new, arrived, meant)
    ]


def _losses(
    rewrite: Rewrite,
    old: Definitions,
    new: Definitions,
    arrived: _Arrived,
    meant: Removals,
) -> Iterator[str]:
    yield from (f"has the placeholder `{line}`" for line in _placeholders(rewrite))
    if meant.cover_file(rewrite.path):
        return
    if rewrite.proposed is None:
        if meant.cover_deletion(rewrite.path):
            return
        lines = _lines(rewrite.committed)
        if 2 * len(lines - arrived.lines) > len(lines):
            yield "would be deleted"
            return
    # An edit that quotes a heading is plainly meant, and one to a test is for protect-tests.
    is_quoted = (
        rewrite.path.lower().endswith(".md") or is_test(rewrite.path)
    ) and not rewrite.whole
    gone = frozenset() if is_quoted else old.names - new.names - new.maybe
    unasked = sorted(n for n in gone if _identity(n) not in arrived.names and not meant.cover(n))
    explained = {name for name in unasked[:_MOST_SEARCHED] if _is_explained(rewrite, name, arrived)}
    vanished = [name for name in unasked if explained.isdisjoint((name, name.partition(".")[0]))]
    emptied = [name for name in (new.stubs - old.stubs) & old.names if not meant.cover(name)]
    if vanished:
        yield f"would lose {_listed(vanished)}"
    if emptied:
        yield f"would be left with empty bodies for {_listed(emptied)}"
    if rewrite.whole and not gone:
        yield from _lost_lines(rewrite)


def _is_explained(rewrite: Rewrite, name: str, arrived: _Arrived) -> bool:
    """It has a new name, or it is a private helper whose last use went with it."""
    last, text = name.rpartition(".")[2], rewrite.committed
    if last in words_in(rewrite.proposed or ""):
        return False
    if is_private(rewrite.path, text, name) and text.count(last) > 1:
        return True
    body = body_of(text, name)
    return any(len(body & other) > _ALIKE * len(body) for other in arrived.bodies)


def _placeholders(rewrite: Rewrite) -> list[str]:
    old, new = _lines(rewrite.committed), _lines(rewrite.proposed or "")
    found = sorted(line for line in new - old if len(line) < 200 and _PLACEHOLDER.match(line))
    # Where no line went, "# other imports" stands in for nothing and is only a comment.
    return [line for line in found if not old <= new or "..." in line or "…" in line][:3]


def _lost_lines(rewrite: Rewrite) -> Iterator[str]:
    old, new = _lines(rewrite.committed), _lines(rewrite.proposed or "")
    if len(old - new) >= 5 and len(new) * 2 < len(old):
        yield f"would shrink from {len(old)} distinct lines to {len(new)}"
        return
    added = [words_in(line[:200]) for line in sorted(new - old)[:_MOST_COMPARED]]
    from_earlier_tasks = sorted(old - _lines(rewrite.at_ticket_start) - new)[:_MOST_COMPARED]
    lost = [s for s in from_earlier_tasks if not _is_reworded(words_in(s[:200]), added)]
    # As many new lines as lost ones is a rewording, not a loss.
    if lost and (len(old - new) > len(added) or len(lost) == len(old - new)):
        quoted = [f"`{shorten(line, 80)}`" for line in lost]
        yield f"would lose what an earlier task added: {_listed(quoted)}"


def _is_reworded(words: set[str], added: list[set[str]]) -> bool:
    return any(2 * len(words & other) >= len(words) for other in added)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}


def _identity(name: str) -> str:
    """What a definition keeps when it moves. Every class has its own `__init__`."""
    last = name.rpartition(".")[2]
    return name if last.startswith("__") else last.lstrip("_")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more


if __name__ == "__main__":
    run_on_change(judge)
