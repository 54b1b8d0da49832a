"""Read which tests passed and failed from a runner's output, however the runner was reached."""

import re
from collections import Counter
from dataclasses import dataclass, field

from plan_to_pr.core.text import printable

_SCRIPT = r"\S+\.[cm]?[jt]sx?"
_TIME = r"(?: [(\[]?[\d.]+ ?m?s[)\]]?)?"
# Each gives a test's `name`, with its `file` where the runner prints one.
_FAILED = (
    r"(?:FAILED|ERROR) (?P<file>\S+\.\w+)(?:::(?P<name>[^\s\[]+(?:\[.*?\])?))?(?: - .*)?",  # pytest
    r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): \w+ \((?P<dotted>[\w.]+)\)(?P<case> .*)?",  # unittest
    rf"\s*FAIL +(?:\|\S+\| )?(?P<file>{_SCRIPT})(?: > (?P<name>.+)| \[.*\])",  # vitest
    r"\s*● (?!Console$)(?P<name>.+)",  # jest
    r"\s*not ok \d+ - (?P<name>(?!.*# TODO).+)",  # TAP
    rf"\s*(?:✖|\(fail\)) (?!failing tests:|\d+ problem)(?P<name>.+?){_TIME}",  # node, bun
    r"\s*--- FAIL: (?P<name>\S+) .*|FAIL\s+(?P<file>\S+) \[\w+ failed\]",  # go
    r"test (?P<name>.+?)(?: \(line \d+\))? \.\.\. FAILED",  # cargo
    r"\[ERROR\] (?P<name>[\w.$]+\S*) +(?:-- )?Time elapsed.*<<< \w+!",  # maven
)
_PASSED = (
    r"PASSED (?P<file>\S+\.\w+)::(?P<name>.+)",
    r"\w+ \((?P<dotted>[\w.]+)\) \.\.\. ok",
    rf"\s*✓ +(?:\|\S+\| )?(?P<file>{_SCRIPT}) > (?P<name>.+?){_TIME}",
    rf"\s*(?:[✓✔]|\(pass\)) (?!{_SCRIPT} )(?P<name>(?!.*# (?:SKIP|TODO)).+?){_TIME}",
    r"\s*ok \d+ - (?P<name>(?!.*# (?:SKIP|TODO)).+)",
    r"\s*--- PASS: (?P<name>\S+) .*",
    r"test (?P<name>.+?)(?: \(line \d+\))? \.\.\. ok",
)
_PATTERNS = {
    True: [re.compile(pattern) for pattern in _PASSED],
    False: [re.compile(pattern) for pattern in _FAILED],
}
# Every line that gives a result, a file's header or a count of passes holds one of these.
_TELLING = re.compile(r"FAIL|ERROR|UNEXPECTED|PASS|pass|\(fail|ok |\. ok|●|✖|✓|✔")
_PASS_COUNT = re.compile(
    r"^(?!\s*Test (?:Files|Suites)).{0,80}?\b(\d+) pass(?:ed|ing)?\b|^\S pass (\d+)$|^ok  \t()"
)
_RAN = re.compile(r"(?m)^Ran (\d+) tests? in|Tests run: (\d+), .*Skipped: \d+$")
_NONE_RAN = re.compile(
    r"(?m)^=* ?(?:no tests ran |(?:\d+ (?:skipped|deselected|warnings?),? )+)in [\d.]+s"
    r"|^Ran 0 tests in|^No tests? (?:files )?found|^\S tests 0$"
)
_STOPPED_EARLY = re.compile(
    r"stopping after \d+ failure|!+ Interrupted|INTERNALERROR|^panic: ", re.M
)
_MOCHA_FAILURE = re.compile(r"(?m)^  \d+\) ((?:.+\n){0,8}?.+):$")


@dataclass
class Results:
    """A test is named `file::name`; either part is empty where the runner does not give it."""

    passed: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    any_passed: bool = False
    none_ran: bool = False
    stopped_early: bool = False


def read_results(output: str) -> Results:
    text = printable(output.replace("\r\n", "\n").replace("\r", "\n"))
    results, jest_file = Results(), ""
    lines = _telling_lines(text)
    for line in (line.rstrip() for line in lines if len(line) < 1000):
        if header := re.match(rf"\s*(?:FAIL|PASS) +({_SCRIPT})(?: \(.*\))?$", line):
            jest_file = header[1]
        for passed, patterns in _PATTERNS.items():
            if found := next(filter(None, (p.fullmatch(line) for p in patterns)), None):
                (results.passed if passed else results.failed).add(_name(found, jest_file))
    if failing := re.search(r"(?m)^  \d+ failing$", text):
        names = _MOCHA_FAILURE.findall(text[failing.end() :][:1_000_000])
        results.failed |= {f"::{' '.join(name.split())}" for name in names}
    counts = filter(None, map(_PASS_COUNT.match, lines))
    counted = any((match[1] or match[2]) != "0" for match in counts)
    ran = max((int(first or second) for first, second in _RAN.findall(text)), default=0)
    results.any_passed = bool(results.passed) or counted or ran > len(results.failed) > 0
    nothing_else = not results.any_passed and not results.failed and not ran
    results.none_ran = nothing_else and bool(_NONE_RAN.search(text))
    results.stopped_early = bool(_STOPPED_EARLY.search(text))
    return results


def _telling_lines(text: str) -> list[str]:
    # unittest puts a docstring's first line between a test's name and its result.
    joined = re.sub(r"(?m)^(test\w* \([\w.]+\))\n.*( \.\.\. ok)$", r"\1\2", text)
    return list(filter(_TELLING.search, joined.split("\n")))


def _name(found: re.Match[str], file: str) -> str:
    parts = found.groupdict()
    if dotted := parts.get("dotted"):
        if "._FailedTest." in dotted:
            return dotted.partition("._FailedTest.")[2].replace(".", "/") + ".py::"
        *module, case, method = f".{dotted}".split(".")
        return f"{'/'.join(filter(None, module))}.py::{case}::{method}{_subtest(parts)}"
    name = parts["name"] or ""
    return f"{parts.get('file') or file}::{'' if name == 'Test suite failed to run' else name}"


def _subtest(parts: dict[str, str]) -> str:
    return f"[{parts['case'].strip()}]" if parts.get("case") else ""


def complaints(output: str) -> set[str]:
    """A linter's lines, less the numbers that move when code above them changes."""
    lines = [line.strip() for line in printable(output).split("\n")]
    # Where lines name files, the rest are source excerpts and totals.
    located = [line for line in lines if re.search(r"\w\.\w+[:(]\d|^\d+:\d+\s|\w\.\w{1,4}$", line)]
    seen: Counter[str] = Counter()
    found = set()
    for line in filter(None, located or lines):
        plain = re.sub(r"(?<![A-Za-z\d])\d+(?:\.\d+)?", "N", " ".join(line.split()))
        seen[plain] += 1
        found.add(plain if seen[plain] == 1 else f"{plain} (x{seen[plain]})")
    return found
