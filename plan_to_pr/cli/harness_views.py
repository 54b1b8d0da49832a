"""How the results of testing gates are shown."""

import json
from collections.abc import Iterable
from pathlib import Path

from plan_to_pr.cli.output import Output
from plan_to_pr.core.text import count
from plan_to_pr.harness.bench import CaseResult
from plan_to_pr.harness.check import CheckReport
from plan_to_pr.harness.history import Unit
from plan_to_pr.harness.mutation import MutationReport
from plan_to_pr.harness.testing import CaseReport
from plan_to_pr.harness.triage import Precision, Triage

_STATES = {
    "matched": "",
    "moved": " (moved from line {line} to line {now_at})",
    "stale": " (stale: it matches nothing that survives, so remove it)",
    "not run": " (not run this time)",
}
_DESERVES = {"block": "deserves to block", "warn": "deserves to warn", "off": "misses both"}


def _listing(out: Output, title: str, lines: Iterable[str], always: bool = True) -> None:
    lines = list(lines)
    if lines or always:
        out.say((f"{title}:", "bold"), "" if lines else " none")
    for line in lines:
        out.say(line, indent=2)


def adopted(out: Output, names: list[str], registry: Path) -> None:
    if names:
        out.say(f"Adopted into {out.near(registry)}: {', '.join(names)}.")
    else:
        out.say("Nothing to adopt: no script of this repository is armed and unlisted.")


def checked(out: Output, report: CheckReport) -> None:
    for finding in report.findings:
        out.say(("FAIL ", "red"), (finding.subject, "bold"), f": {finding.message}")
    _listing(out, "Orphans", (f"{name}: {why}" for name, why in report.orphans.items()))
    _listing(out, "No case shows them biting", report.never_seen_biting)
    _listing(out, "Partial coverage", (f"{name}: {gap}" for name, gap in report.partial.items()))
    others = (f"{hook['where']}: {hook['command']}" for hook in report.unchecked)
    _listing(out, "Unchecked, as they run no script of this repository", others, always=False)
    out.say(f"{count(len(report.gates), 'gate')}, {count(len(report.findings), 'finding')}.")


def _red(out: Output, cases: Iterable[CaseResult]) -> None:
    for case in cases:
        out.say(("RED ", "red"), (case.case, "bold"), f": {case.problem}")
        texts = {"It defends": case.reason, "stderr": case.stderr, "stdout": case.stdout}
        for label, text in texts.items():
            if text:
                out.say((f"{label}: ", "dim"), text, indent=4)


def tested(out: Output, report: CaseReport) -> None:
    _red(out, report.red)
    _listing(out, "Untested, with no case", report.untested, always=False)
    red = len(report.red)
    out.say(f"{count(len(report.cases), 'case')}: {len(report.cases) - red} green, {red} red.")


def mutated(out: Output, report: MutationReport) -> None:
    _red(out, report.red_cases)
    for mutant in report.undeclared:
        out.say(("SURVIVED ", "red"), "{runner}:{line} {operator}".format_map(mutant))
        for line in str(mutant["diff"]).split("\n"):
            out.say((line, "red" if line.startswith("-") else "green"), indent=4)
        out.say((json.dumps(mutant["entry"]), "dim"), indent=4)
    hung = ("{runner}:{line} {operator}: {snippet}".format_map(mutant) for mutant in report.hung)
    _listing(out, "Hung, and ended", hung, always=False)
    layout = "{runner} {operator}: {snippet} [{class}, {date}] {reason}"
    declared = ((layout + _STATES[str(d["state"])]).format_map(d) for d in report.declarations)
    _listing(out, "Declared survivors", declared)
    _listing(out, "Untested, with no case", report.untested, always=False)
    unchecked = (f"{path}: {why}" for path, why in report.unchecked.items())
    _listing(out, "Unchecked", unchecked, always=False)
    if not report.red_cases:
        survived, undeclared = len(report.survivors), len(report.undeclared)
        dropped = f" {report.dropped} more did not parse, and were dropped."
        out.say(
            f"{count(report.mutants, 'mutant')}: {report.killed} killed, {len(report.hung)} hung, "
            f"{survived} survived ({survived - undeclared} declared).",
            dropped if report.dropped else "",
        )


def probed(out: Output, triage: Triage, units: dict[Unit, Precision]) -> None:
    bars = triage.thresholds
    out.say(
        f"Thresholds, recorded {bars.recorded}: {bars.warn:.0%} to warn, {bars.block:.0%} to block."
    )
    out.say(f"{triage.gate}, replayed up to {triage.tip[:12]}:")
    for name, unit in units.items():
        out.say(
            (f"Per {name}: ", "bold"),
            f"{count(unit.accusations, 'accusation')} in {count(unit.replayed, name)}; the gate "
            f"was uncertain in {unit.uncertain_runs} and broken in {unit.broken_runs}.",
        )
        out.say(_judgement(unit), indent=2)
    if triage.first_breakage:
        out.say(("The first breakage: ", "yellow"), triage.first_breakage)


def _judgement(unit: Precision) -> str:
    if unit.unlabelled:
        return f"Precision is unknown: {unit.unlabelled} still to label."
    if not (unit.interval and unit.deserves):
        return "Precision is unknown: no accusation is either right or wrong."
    return (
        f"Precision {unit.precision:.0%} ({unit.right} of {unit.right + unit.wrong}; 95% interval "
        f"{unit.interval[0]:.0%} to {unit.interval[1]:.0%}), {unit.uncertain_share:.0%} uncertain "
        f"({unit.uncertain}): it {_DESERVES[unit.deserves]}."
    )
