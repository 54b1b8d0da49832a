"""`gates test`: every case against its runner."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.text import printable
from plan_to_pr.harness.bench import Bench, CaseResult
from plan_to_pr.harness.cases import strays
from plan_to_pr.harness.processes import Pool
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.stage import Stage


@dataclass(frozen=True)
class CaseReport:
    cases: list[CaseResult]
    # Gates with no case.
    untested: list[str]

    @property
    def red(self) -> list[CaseResult]:
        return [case for case in self.cases if not case.green]


def run_cases(site: Site, names: Sequence[str], jobs: int | None) -> CaseReport:
    """A name is a gate's, or GATE/CASE."""
    names = [name.rstrip("/") for name in names]
    gates = site.pick([name.partition("/")[0] for name in names])
    with Pool(jobs) as pool:
        bench = Bench(Stage(site, gates), pool)
        cases = [c for c in bench.cases() if not names or c.gate in names or c.id in names]
        for name in names:
            if "/" in name and all(case.id != name for case in cases):
                raise UsageError(f"There is no case {name}.", f"See {site.registry.folder}/cases.")
        results = bench.test(cases)
    for stray in [] if names else strays(site.registry):
        problem = "no gate of that name is in the registry"
        results.append(CaseResult(stray.partition("/")[0], stray, "", False, problem))
    tested = {case.gate for case in cases}
    return CaseReport(results, [name for name in gates if name not in tested])


def write_junit(report: CaseReport, path: Path) -> None:
    totals = {
        "tests": str(len(report.cases) + len(report.untested)),
        "failures": str(len(report.red)),
        "errors": "0",
        "skipped": str(len(report.untested)),
    }
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", totals, name="gates")
    for case in report.cases:
        name, seconds = case.case.partition("/")[2], f"{case.seconds:.3f}"
        element = SubElement(suite, "testcase", classname=case.gate, name=name, time=seconds)
        if not case.green:
            failure = SubElement(element, "failure", message=case.problem)
            failure.text = "\n".join(filter(None, (case.reason, case.stderr, case.stdout)))
    for gate in report.untested:
        element = SubElement(suite, "testcase", classname=gate, name="(no case)")
        SubElement(element, "skipped", message="the gate has no case")
    indent(root)
    text = re.sub("[\ufffe\uffff]", "\ufffd", printable(tostring(root, encoding="unicode")))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n', encoding="utf-8")
