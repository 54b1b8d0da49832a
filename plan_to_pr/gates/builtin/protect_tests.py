"""protect-tests: an existing test is not deleted, skipped or emptied unless the task asks."""

import re
from collections.abc import Iterator

from plan_to_pr.core.file_kinds import is_test
from plan_to_pr.core.text import shorten, words_in
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.declared_tests import DeclaredTest, declared_in
from plan_to_pr.gates.definitions import definitions_in
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.removals import Removals
from plan_to_pr.gates.script import run_on_change

# The share of a test's words that one under a new name must keep, to count as the same test.
_ALIKE = 0.6


def judge(change: Change) -> Iterator[Finding]:
    old = [test for path in change.paths for test in declared_in(path, change.before.text(path))]
    new = [test for path in change.written for test in declared_in(path, change.after.text(path))]
    kept = set(old) & set(new)
    heirs = [test for test in new if test not in kept]
    harmed = [(t, harm) for t in old if t not in kept and (harm := _harm(t, heirs, old))]
    asked = Removals(change.intent.text, ())
    removed = _removed(change, asked) if harmed else set()
    is_revert = re.match(r"\s*Revert\b", change.intent.text)
    for test, harm in harmed:
        # Taking a change back takes its tests with it.
        if is_revert and harm == "deleted":
            continue
        covers_file = test.path in change.intent.deletes
        if removed.isdisjoint(words_in(test.body)) and not asked.cover_test(
            test.path, test.name, covers_file
        ):
            message = f"{test.path}: `{shorten(test.name, 100)}` is {harm}"
            if not change.intent.task and not change.intent.ticket and harm == "deleted":
                yield _for_a_person(change, test, message, heirs, old)
            else:
                yield Finding(f"{message}, which the task does not ask for", test.path)
    focused = {test.path for test in new if test.focused} - {t.path for t in old if t.focused}
    for path in sorted(focused & {test.path for test in old}):
        yield Finding(f"{path}: `only` silences its other tests", path)


def _for_a_person(
    change: Change,
    test: DeclaredTest,
    message: str,
    heirs: list[DeclaredTest],
    old: list[DeclaredTest],
) -> Finding:
    """People rewrite tests beyond recognition, and remove code without naming it."""
    gained = {h.name for h in heirs if h.path == test.path} - {other.name for other in old}
    if gained or _removed(change, Removals("", change.paths)) & test.calls:
        return Finding(f"{message}, or replaced, or its subject is gone", test.path, "uncertain")
    return Finding(f"{message}, and no intent asks for that", test.path)


def _harm(test: DeclaredTest, heirs: list[DeclaredTest], old: list[DeclaredTest]) -> str:
    """`heirs` are the tests that are new or changed."""
    taken = {(other.path, other.name) for other in old}
    same = [h for h in heirs if (h.path, h.name) == (test.path, test.name)] or [
        h for h in heirs if (h.path, h.name) not in taken and _is_renamed(test, h)
    ]
    if test.skipped:
        return ""
    if not same:
        return "deleted"
    running = [heir for heir in same if not heir.skipped]
    if not running:
        return "skipped"
    # A new call may be a helper that now holds the assertions.
    if all(not (h.checks or h.calls - test.calls - {"assertTrue"}) for h in running) and (
        test.checks or (test.calls and not running[0].calls)
    ):
        return "emptied"
    return ""


def _is_renamed(test: DeclaredTest, heir: DeclaredTest) -> bool:
    words = words_in(test.body)
    return heir.name == test.name or len(words & words_in(heir.body)) > _ALIKE * len(words)


def _removed(change: Change, asked: Removals) -> set[str]:
    """A test cannot outlive what it calls."""
    removed = set()
    for path in change.paths:
        if not is_test(path):
            old, new = definitions_in(path, change.before.text(path), change.after.text(path))
            whole = path in change.intent.deletes or asked.cover_file(path)
            removed |= {name for name in old.names - new.names if whole or asked.cover(name)}
    return {re.sub(r".*\.", "", name) for name in removed}


if __name__ == "__main__":
    run_on_change(judge)
