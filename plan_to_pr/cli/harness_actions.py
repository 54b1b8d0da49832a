"""The commands that test gates."""

from pathlib import Path
from typing import Any

from plan_to_pr.cli import harness_views as views
from plan_to_pr.cli.session import Session
from plan_to_pr.harness import adopt as adopting
from plan_to_pr.harness import check as checking
from plan_to_pr.harness import mutation, testing
from plan_to_pr.harness import probe as probing
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.triage import precision_by_unit
from plan_to_pr.pipeline.tools import harness_outcomes as outcomes


def _site(session: Session, builtin: bool) -> Site:
    return Site.open(session.output.repo or Path(), builtin)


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
    out.next_step = outcomes.after_check(site, report)


def test(
    session: Session, names: list[str] | None, junit: str | None, jobs: int | None, builtin: bool
) -> None:
    out, site = session.output, _site(session, builtin)
    report = testing.run_cases(site, names or (), jobs)
    out.add(**vars(report))
    views.tested(out, report)
    if junit:
        testing.write_junit(report, Path(junit))
    out.next_step = outcomes.after_test(site, report)


def mutate(session: Session, names: list[str] | None, builtin: bool, **options: Any) -> None:
    out, site = session.output, _site(session, builtin)
    report = mutation.mutate(site, names or (), mutation.Options(**options), out.progress.note)
    out.add(**vars(report))
    views.mutated(out, report)
    out.next_step = outcomes.after_mutate(site, report)


def probe(session: Session, gate: str, triage: str | None, builtin: bool, **options: Any) -> None:
    out = session.output
    site = outcomes.site_to_probe(out.repo or Path(), gate, builtin)
    chosen = probing.Options(Path(triage) if triage else None, **options)
    path, found = probing.probe(site, gate, chosen, out.progress.note)
    units = precision_by_unit(found)
    out.add(gate=gate, triage=path, thresholds=found.thresholds, tip=found.tip, units=units)
    views.probed(out, found, units)
    out.next_step = outcomes.after_probe(gate, path, units)
