"""Catch a reply that would silently destroy code. It is judged before anything is written."""

import difflib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from plan_to_pr.core.text import shorten
from plan_to_pr.gates.definitions import definitions_in

_PLACEHOLDER = re.compile(
    r"(?:#|//|/\*|<!--|\.\.\.|…|\()[\s.…(\[]{0,9}(?:"
    r"(?:the )?(?:rest|remainder)\b.{0,40}\b(?:unchanged|same|omitted|as before|as is)\b"
    r"|(?:the )?rest of (?:the )?(?:file|code|class|module|methods|tests|function)s?\W{0,9}$"
    r"|(?:keep )?(?:existing|previous|other|original|remaining|unchanged) "
    r"(?:code|methods?|functions?|imports|tests|content|implementation|logic)"
    r"(?: (?:here|unchanged|omitted|remains?|stays?|goes|the same|as before)){0,3}\W{0,9}$"
    r"|(?:code )?(?:unchanged|omitted for brevity|same as before)\W{0,9}$)",
    re.IGNORECASE,
)
_ASKS_REMOVAL = re.compile(
    r"\b(?:remov|delet|drop|renam|replac|mov|inlin|merg|split)(?:e|es|ed|ing|s)?\b", re.IGNORECASE
)
_MOST_NAMED = 15
_MOST_COMPARED = 200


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


def find_lost_code(
    rewrites: Sequence[Rewrite], task_text: str, excused: Collection[str]
) -> list[str]:
    """`excused` holds the names and paths that the plan or the reply drops on purpose."""
    definitions = [
        (r, definitions_in(r.path, r.committed), definitions_in(r.path, r.proposed or ""))
        for r in rewrites
    ]
    moved = {_last(name) for _, old, new in definitions for name in new.names - old.names}
    removals = [s for s in re.split(r"[.;]\s|\n", task_text) if _ASKS_REMOVAL.search(s)]
    asked = {word for sentence in removals for word in re.findall(r"\w+", sentence)}

    def is_meant(name: str) -> bool:
        return name in excused or any(p in asked or p in excused for p in name.split("."))

    findings = []
    for rewrite, old, new in definitions:
        path = rewrite.path
        findings += [f"{path} has the placeholder `{line}`" for line in _placeholders(rewrite)]
        if path in excused or any(path in sentence for sentence in removals):
            continue
        if rewrite.proposed is None:
            findings += [f"{path} would be deleted"] if rewrite.committed else []
            continue
        # An edit that quotes a heading in order to change it is plainly meant.
        gone = old.names - new.names if rewrite.whole or not path.endswith(".md") else frozenset()
        vanished = [name for name in gone if _last(name) not in moved and not is_meant(name)]
        emptied = [name for name in (new.stubs - old.stubs) & old.names if not is_meant(name)]
        if vanished:
            findings.append(f"{path} would lose {_listed(vanished)}")
        if emptied:
            findings.append(f"{path} would be left with empty bodies for {_listed(emptied)}")
        if rewrite.whole and not gone:
            findings += _lost_lines(rewrite)
    return findings


def _placeholders(rewrite: Rewrite) -> list[str]:
    added = _lines(rewrite.proposed or "") - _lines(rewrite.committed)
    found = sorted(line for line in added if len(line) < 200 and _PLACEHOLDER.match(line))
    return found[:3]


def _lost_lines(rewrite: Rewrite) -> Iterator[str]:
    old, new = _lines(rewrite.committed), _lines(rewrite.proposed or "")
    if len(old - new) >= 5 and len(new) * 2 < len(old):
        yield f"{rewrite.path} would shrink from {len(old)} distinct lines to {len(new)}"
        return
    added = [line[:200] for line in sorted(new - old)[:_MOST_COMPARED]]
    from_earlier_tasks = sorted(old - _lines(rewrite.at_ticket_start) - new)[:_MOST_COMPARED]
    lost = [s for s in from_earlier_tasks if not difflib.get_close_matches(s[:200], added, 1)]
    # As many new lines as lost ones is a rewording, not a loss.
    if lost and (len(old - new) > len(added) or len(lost) == len(old - new)):
        quoted = [f"`{shorten(line, 80)}`" for line in lost]
        yield f"{rewrite.path} would lose what an earlier task added: {_listed(quoted)}"


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more
