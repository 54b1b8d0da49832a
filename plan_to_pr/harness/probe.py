"""`gates probe`: replay a gate over history, to learn how often its objections are right."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.gates.findings import Result
from plan_to_pr.gates.registry import OWN_FOLDER, Gate
from plan_to_pr.harness.bench import excerpt
from plan_to_pr.harness.history import UNITS, PastChange, Unit, changes_in, stage_change
from plan_to_pr.harness.processes import Pool, Steps
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.stage import Stage
from plan_to_pr.harness.triage import Accusation, Runs, Thresholds, Triage, read_triage
from plan_to_pr.harness.verdicts import is_agent_hook, verdict_of
from plan_to_pr.workspace.repository import Repository

_TO_WARN, _TO_BLOCK = 0.7, 0.9


@dataclass(frozen=True)
class Options:
    triage: Path | None = None
    threshold: float | None = None
    rev: str | None = None
    limit: int | None = None
    replay: bool = False
    jobs: int | None = None


def probe(
    site: Site, name: str, options: Options, note: Callable[[str], None]
) -> tuple[Path, Triage]:
    """Replays unless the triage file already holds a finished replay."""
    gate, repo = site.pick([name])[name], site.repo
    if repo is None:
        raise UsageError("A probe needs a git history.", "Name a repository with --repo DIR.")
    path = options.triage or repo.root / OWN_FOLDER / "triage" / f"{name}.json"
    triage = _opened(path, name, options.threshold)
    if triage.tip and not (options.replay or options.rev or options.limit):
        return path, triage
    tip, changes = changes_in(repo, options.rev or "HEAD", options.limit or 100)
    triage.save(path)
    bars = triage.thresholds
    note(f"Recorded the thresholds: {bars.warn:.0%} precision to warn, {bars.block:.0%} to block.")
    if is_agent_hook(gate):
        note(f"{name} is an agent's hook. History holds changes to files, but no tool calls.")
    units: dict[PastChange, list[Unit]] = {}
    for unit in UNITS:
        for change in changes[unit]:
            units.setdefault(change, []).append(unit)
    replay = partial(_replay, Stage(site, {name: gate}), repo, name, gate)
    with Pool(options.jobs) as pool:
        results = pool.run(partial(replay, change, own[0]) for change, own in units.items())
    triage = _with_results(triage, tip, units, dict(zip(units, results, strict=True)))
    triage.save(path)
    return path, triage


def _opened(path: Path, name: str, threshold: float | None) -> Triage:
    if threshold is not None and not 0 < threshold <= 100:
        raise UsageError(f"{threshold:g} is no precision.", "Give --threshold as 90 or as 0.9.")
    asked = threshold / 100 if threshold and threshold > 1 else threshold
    if not path.exists():
        block, now = asked or _TO_BLOCK, datetime.now(UTC).isoformat(timespec="seconds")
        bars = Thresholds(warn=min(_TO_WARN, block), block=block, recorded=now)
        return Triage(version=1, gate=name, thresholds=bars.sealed())
    triage = read_triage(path, name)
    if asked not in (None, triage.thresholds.block):
        raise UsageError(
            f"The threshold was recorded as {triage.thresholds.block:.0%}, and cannot move now.",
            f"Leave out --threshold, or delete {path} to start a new probe.",
        )
    return triage


def _replay(
    stage: Stage,
    repo: Repository,
    name: str,
    gate: Gate,
    change: PastChange,
    unit: Unit,
    slot: Path,
) -> Steps[tuple[Result, str]]:
    folder = slot / "checkout"
    files = stage_change(repo, folder, change)
    event = {"gate": name, "event": "probe", "unit": unit, "base": change.base, "head": change.head}
    text = {"title": change.subject, "description": change.message}
    arguments = []
    if any(place.startswith(".pre-commit-config.") for place in gate.trigger.where):
        arguments = [f"./{p}" if p.startswith("-") else p for p in files if (folder / p).is_file()]
    elif "git:commit-msg" in gate.trigger.where:
        arguments = [".git/COMMIT_EDITMSG"]
        (folder / arguments[0]).write_text(f"{change.message}\n", encoding="utf-8")
    inputs = arguments, json.dumps({**event, "files": files, **text})
    ended = yield from stage.run(gate, slot, folder, inputs, gate.timeout_seconds)
    said = excerpt((ended.trouble or ended.stderr or ended.stdout).replace(f"{folder}/", ""))
    return verdict_of(gate, ended), said or f"exit {ended.code}"


def _with_results(
    triage: Triage,
    tip: str,
    units: dict[PastChange, list[Unit]],
    results: dict[PastChange, tuple[Result, str]],
) -> Triage:
    # A label holds for as long as the gate says the same about the same change.
    earlier = {(old.base, old.head, old.accusation): old for old in triage.accusations}
    accusations = []
    for change, (verdict, said) in results.items():
        if verdict == "fail":
            new = Accusation(
                units=tuple(units[change]),
                base=change.base,
                head=change.head,
                subject=excerpt(change.subject),
                accusation=said,
            )
            old = earlier.pop((change.base, change.head, said), new)
            accusations.append(old.model_copy(update={"units": new.units}))
    # Labels are someone's work. In no unit, they count for nothing until they apply again.
    accusations += [
        a.model_copy(update={"units": ()}) for a in earlier.values() if a.label or a.note
    ]
    runs = {}
    for unit in UNITS:
        verdicts = [verdict for change, (verdict, _) in results.items() if unit in units[change]]
        unsure, broken = verdicts.count("uncertain"), verdicts.count("broken")
        runs[unit] = Runs(replayed=len(verdicts), uncertain=unsure, broken=broken)
    breakage = next((said for verdict, said in results.values() if verdict == "broken"), "")
    update = {"tip": tip, "runs": runs, "accusations": tuple(accusations)}
    return triage.model_copy(update={**update, "first_breakage": breakage})
