"""Try the tests that the model names for each criterion, with the change and without it."""

import re
from collections.abc import Collection, Mapping, Sequence

from plan_to_pr.core.file_kinds import is_test, language_of
from plan_to_pr.core.paths import tidy_path
from plan_to_pr.gates.builtin.proof import Trial
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.results import Results
from plan_to_pr.gates.suite import Suite, SuiteRun


def try_claims(
    suites: Sequence[Suite], change: Change, parent: str, claims: Mapping[int, Sequence[str]]
) -> list[Trial]:
    """`change` is the whole ticket's. The worktree is left holding its result."""
    by_suite: dict[int, list[tuple[int, str]]] = {}
    trials = []
    for criterion, claim in ((number, test) for number in claims for test in claims[number]):
        test = _spelled_out(claim, change)
        file = _file_of(test)
        owners = [n for n, suite in enumerate(suites) if suite.commands.test and suite.holds(file)]
        # A test that sits among the sources would be taken away with them.
        if owners and is_test(file) and file in change.after.paths:
            by_suite.setdefault(owners[-1], []).append((criterion, test))
        else:
            trials.append(Trial(criterion, test))
    for number, claimed in by_suite.items():
        trials += _try(suites[number], change, parent, claimed)
    return trials


def _spelled_out(claim: str, change: Change) -> str:
    """Finds the file of `test_x`, `Case.test_x` or `package.module.Case.test_x`."""
    if _file_of(claim) in change.after.paths:
        return claim
    parts = claim.split(".")
    for end in range(1, len(parts)):
        if (module := "/".join(parts[:end]) + ".py") in change.after.paths:
            return "::".join([module, *parts[end:]])
    name = re.compile(rf"(?<!\w){re.escape(_name_parts(claim)[-1])}(?!\w)")
    files = [p for p in filter(is_test, change.written) if name.search(change.after.text(p))]
    names_a_file = is_test(_file_of(claim)) and language_of(_file_of(claim))
    return f"{files[0]}::{claim}" if len(files) == 1 and not names_a_file else claim


def _try(suite: Suite, change: Change, parent: str, claimed: list[tuple[int, str]]) -> list[Trial]:
    worktree = suite.shell.worktree
    local = {test: tidy_path(test).removeprefix(suite.prefix) for _, test in claimed}
    command = suite.naming_command(change.head, {_file_of(test) for test in local.values()})
    after = suite.whole_run(change.head)
    named = after and all(_among(test, after.results.passed) for test in local.values())
    if after is None or (not named and command != suite.commands.test):
        after = suite.run_tests(command, parent, change.head)
    bare = worktree.mixed(change.base, change.head, list(filter(is_test, change.paths)))
    suite.announce("running the new tests without the change")
    worktree.reset(parent, bare)
    before = suite.run_tests(command, parent, bare)
    worktree.reset(parent, change.head)
    return [
        Trial(criterion, test, _without(local[test], before), _with(local[test], after, before))
        for criterion, test in claimed
    ]


def _with(test: str, after: SuiteRun, before: SuiteRun) -> bool | None:
    if _among(test, after.results.failed):
        return False
    # Some runners name only failures. One that failed by name, and no longer does, has passed.
    silently = after.outcome.passed and not after.results.passed
    passed = _among(test, after.results.passed) or (
        silently and _among(test, before.results.failed)
    )
    return True if passed else None


def _without(test: str, run: SuiteRun) -> bool | None:
    if _among(test, run.results.failed):
        return False
    if run.outcome.passed or _among(test, run.results.passed):
        return True
    if run.outcome.cannot_run or run.outcome.cut_short:
        return None
    return False if _did_not_load(test, run.results) else None


def _did_not_load(test: str, results: Results) -> bool:
    file = _file_of(test)
    # node names such a file as if it were a test.
    names = (name.removeprefix("::").removesuffix("::") for name in results.failed)
    nothing_built = not results.any_passed and not results.none_ran and not results.stopped_early
    return nothing_built or any(_same_file(file, name) for name in names)


def _among(test: str, names: Collection[str]) -> bool:
    file, _, name = test.partition("::")
    for seen_file, _, seen_name in (seen.partition("::") for seen in names):
        if seen_file and not _same_file(file, seen_file):
            continue
        if seen_file and seen_name and not name:
            return True
        # A claim may name every case of a parametrised test at once.
        for spelling in {seen_name, re.sub(r"\[.*\]$", "", seen_name)}:
            if name and _same_name(name, spelling):
                return True
    return False


def _same_name(claimed: str, seen: str) -> bool:
    """One may leave out the groups that the other gives, but never part of the test's own name."""
    one, other = _name_parts(claimed), _name_parts(seen)
    shared = min(len(one), len(other))
    return one[-shared:] == other[-shared:] or " ".join(one) == " ".join(other)


def _name_parts(name: str) -> list[str]:
    return re.split(r"\s*(?:::|>|\u203a|(?<=\w)\.(?=test))\s*", name.strip())


def _same_file(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def _file_of(test: str) -> str:
    return tidy_path(test.partition("::")[0])
