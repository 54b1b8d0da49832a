"""What testing the gates comes to. Each `after_` function raises, or gives the next step."""

from collections.abc import Mapping
from pathlib import Path

from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.text import count
from plan_to_pr.gates.registry import builtin_registry
from plan_to_pr.harness.check import CheckReport
from plan_to_pr.harness.history import Unit
from plan_to_pr.harness.mutation import MutationReport
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.testing import CaseReport
from plan_to_pr.harness.triage import Precision


def after_check(site: Site, report: CheckReport) -> str:
    if report.findings:
        kinds = {finding.kind for finding in report.findings}
        unlisted = "not-listed" in kinds and not site.registry.builtin
        raise WorkFailed(
            f"The check has {count(len(report.findings), 'finding')}.",
            f"Run {_run(site, 'check --adopt')} to list what is armed."
            if unlisted
            else f"Mend the hook or {near(site.registry.path)}, whichever is wrong.",
        )
    if report.never_seen_biting:
        return _add_a_case(site, report.never_seen_biting[0])
    if report.gates:
        return f"Run {_run(site, 'test')}."
    return f"Once a hook script is armed, run {_run(site, 'check --adopt')}."


def after_test(site: Site, report: CaseReport) -> str:
    if report.red:
        raise WorkFailed(
            f"{len(report.red)} of {count(len(report.cases), 'case')} went red.",
            "Mend the runner, or the case if its rule has changed.",
        )
    if not report.cases:
        raise WorkFailed("There is no case, so nothing was tested.", _add_a_case(site))
    return f"Run {_run(site, 'mutate')} to see what these cases would miss."


def after_mutate(site: Site, report: MutationReport) -> str:
    if report.red_cases:
        raise WorkFailed(
            "Cases must be green before mutation can tell anything.",
            f"Mend them, and see with {_run(site, 'test')}.",
        )
    if report.undeclared:
        survivors = near(site.registry.folder / "survivors.json")
        raise WorkFailed(
            f"{count(len(report.undeclared), 'mutant')} survived undeclared.",
            f"Add a case that notices each, or put its entry, with a class and a reason, in "
            f'{survivors}: {{"version": 1, "survivors": [ENTRY]}}',
        )
    if report.untested:
        raise WorkFailed(f"No case defends {', '.join(report.untested)}.", _add_a_case(site))
    return "Run it again when a runner changes."


def site_to_probe(folder: Path, gate: str, builtin: bool) -> Site:
    """A built-in gate needs no --builtin, unless the repository has one of that name."""
    site = Site.open(folder, builtin)
    if gate not in site.registry.gates and gate in builtin_registry().gates:
        return Site.open(folder, builtin=True)
    return site


def after_probe(gate: str, path: Path, units: Mapping[Unit, Precision]) -> str:
    if all(unit.broken_runs == unit.replayed for unit in units.values()):
        raise WorkFailed(f"{gate} broke on every change.", "Mend it, then probe with --replay.")
    if any(unit.unlabelled for unit in units.values()):
        return (
            f"In {near(path)}, set each label to right, wrong or uncertain. "
            "Then run this command again."
        )
    return "Set the gate's posture by these figures, or probe further with --limit."


def near(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _run(site: Site, command: str) -> str:
    return f"`plan-to-pr gates {command}{' --builtin' if site.registry.builtin else ''}`"


def _add_a_case(site: Site, gate: str = "GATE") -> str:
    folder = near(site.registry.folder / "cases" / gate / "NAME")
    return f"Add a case: a folder {folder} with the files stdin.json, exit, stderr and reason."
