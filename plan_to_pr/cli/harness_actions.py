"""What the commands that test gates do, and when they fail."""

from pathlib import Path
from typing import Any

from plan_to_pr.cli import harness_views as views
from plan_to_pr.cli.session import Session
from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.text import count
from plan_to_pr.gates.registry import builtin_registry
from plan_to_pr.harness import adopt as adopting
from plan_to_pr.harness import check as checking
from plan_to_pr.harness import mutation, testing
from plan_to_pr.harness import probe as probing
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.triage import precision_by_unit


def _site(session: Session, builtin: bool) -> Site:
    return Site.open(session.output.repo or Path(), builtin)


def _run(site: Site, command: str) -> str:
    return f"`plan-to-pr gates {command}{' --builtin' if site.registry.builtin else ''}`"


def _add_a_case(site: Site, gate: str = "GATE") -> str:
    folder = views.near(site.registry.folder / "cases" / gate / "NAME")
    return f"Add a case: a folder {folder} with the files stdin.json, exit, stderr and reason."


def check(session: Session, adopt: bool, builtin: bool) -> None:
    out, site = session.output, _site(session, builtin)
    if adopt:
        adopted = adopting.adopt(site)
        out.add(adopted=adopted)
        views.adopted(out, adopted, site.registry.path)
        site = _site(session, builtin)
    report = checking.check(site)
    out.add(**vars(report))
    views.checked(out, report)
    if report.findings:
        unlisted = not builtin and any(f.kind == "not-listed" for f in report.findings)
        raise WorkFailed(
            f"The check has {count(len(report.findings), 'finding')}.",
            f"Run {_run(site, 'check --adopt')} to list what is armed."
            if unlisted
            else f"Mend the hook or {views.near(site.registry.path)}, whichever is wrong.",
        )
    if report.never_seen_biting:
        out.next_step = _add_a_case(site, report.never_seen_biting[0])
    elif report.gates:
        out.next_step = f"Run {_run(site, 'test')}."
    else:
        out.next_step = f"Once a hook script is armed, run {_run(site, 'check --adopt')}."


def test(
    session: Session, names: list[str] | None, junit: str | None, jobs: int | None, builtin: bool
) -> None:
    out, site = session.output, _site(session, builtin)
    report = testing.run_cases(site, names or (), jobs)
    out.add(**vars(report))
    views.tested(out, report)
    if junit:
        testing.write_junit(report, Path(junit))
    if report.red:
        raise WorkFailed(
            f"{len(report.red)} of {count(len(report.cases), 'case')} went red.",
            "Mend the runner, or the case if its rule has changed.",
        )
    if not report.cases:
        raise WorkFailed("There is no case, so nothing was tested.", _add_a_case(site))
    out.next_step = f"Run {_run(site, 'mutate')} to see what these cases would miss."


def mutate(session: Session, names: list[str] | None, builtin: bool, **options: Any) -> None:
    out, site = session.output, _site(session, builtin)
    report = mutation.mutate(site, names or (), mutation.Options(**options), out.progress.note)
    out.add(**vars(report))
    views.mutated(out, report)
    if report.red_cases:
        raise WorkFailed(
            "Cases must be green before mutation can tell anything.",
            f"Mend them, and see with {_run(site, 'test')}.",
        )
    if report.undeclared:
        survivors = views.near(site.registry.folder / "survivors.json")
        raise WorkFailed(
            f"{count(len(report.undeclared), 'mutant')} survived undeclared.",
            f"Add a case that notices each, or put its entry, with a class and a reason, in "
            f'{survivors}: {{"version": 1, "survivors": [ENTRY]}}',
        )
    if report.untested:
        raise WorkFailed(f"No case defends {', '.join(report.untested)}.", _add_a_case(site))
    session.output.next_step = session.output.next_step or "Run it again when a runner changes."


def probe(session: Session, gate: str, triage: str | None, builtin: bool, **options: Any) -> None:
    out, site = session.output, _site(session, builtin)
    if gate not in site.registry.gates and gate in builtin_registry().gates:
        site = _site(session, builtin=True)
    chosen = probing.Options(Path(triage) if triage else None, **options)
    path, found = probing.probe(site, gate, chosen, out.progress.note)
    units = precision_by_unit(found)
    out.add(gate=gate, triage=path, thresholds=found.thresholds, tip=found.tip, units=units)
    views.probed(out, found, units)
    if all(unit.broken_runs == unit.replayed for unit in units.values()):
        raise WorkFailed(f"{gate} broke on every change.", "Mend it, then probe with --replay.")
    if any(unit.unlabelled for unit in units.values()):
        out.next_step = (
            f"In {views.near(path)}, set each label to right, wrong or uncertain. "
            "Then run this command again."
        )
    else:
        out.next_step = "Set the gate's posture by these figures, or probe further with --limit."
