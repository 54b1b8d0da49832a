"""`gates mutate`: break each runner a little, and see whether a case notices."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.text import count, words_in
from plan_to_pr.gates.registry import Gate
from plan_to_pr.harness.bench import Bench, CaseResult
from plan_to_pr.harness.cases import Case
from plan_to_pr.harness.changed import touched_since
from plan_to_pr.harness.mutants import Mutant, mutants_of, script_language, syntax_errors
from plan_to_pr.harness.processes import Pool, Steps
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.stage import Stage
from plan_to_pr.harness.survivors import Declaration, draft_entry, pair_up, read_declarations

Fate = Literal["killed", "hung", "survived"]
_DISARMING = ("exit-zero", "return-zero", "flag-zero", "drop-refusal", "drop-finding")


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    changed: bool = False
    base: str | None = None
    # Seconds after which a mutant has hung. By default, by how long its case took unchanged.
    timeout: float | None = None


@dataclass
class MutationReport:
    red_cases: list[CaseResult] = field(default_factory=list)
    mutants: int = 0
    killed: int = 0
    dropped: int = 0
    case_runs: int = 0
    hung: list[dict[str, object]] = field(default_factory=list)
    survivors: list[dict[str, object]] = field(default_factory=list)
    declarations: list[dict[str, object]] = field(default_factory=list)
    # Files with mutants, and no case to run them against.
    untested: list[str] = field(default_factory=list)
    # Files that could not be mutated, or not in full, and why.
    unchecked: dict[str, str] = field(default_factory=dict)

    @property
    def undeclared(self) -> list[dict[str, object]]:
        return [survivor for survivor in self.survivors if not survivor["declared"]]


def mutate(
    site: Site, names: Sequence[str], options: Options, note: Callable[[str], None]
) -> MutationReport:
    report, declarations = MutationReport(), read_declarations(site.registry)
    paths = list(dict.fromkeys(path for gate in site.pick(names).values() for path in gate.files))
    # A file that gates share is defended by the cases of them all.
    gates = {n: g for n, g in site.registry.gates.items() if not set(g.files).isdisjoint(paths)}
    every = [mutant for path in paths for mutant in _mutants(site, path, gates, report)]
    chosen = every
    if options.changed or options.base:
        chosen = list(filter(touched_since(site, options.base, paths), every))
        touched = {mutant.runner for mutant in chosen}
        gates = {name: gate for name, gate in gates.items() if touched.intersection(gate.files)}
    fates: dict[Mutant, Fate] = {}
    with Pool(options.jobs) as pool:
        bench = Bench(Stage(site, gates), pool)
        cases = bench.cases()
        results = bench.test(cases)
        report.red_cases = [result for result in results if not result.green]
        if not report.red_cases:
            seconds = {case: result.seconds for case, result in zip(cases, results, strict=True)}
            hunt = _Hunt(bench, seconds, options.timeout)
            report.untested = sorted({m.runner for m in chosen if not hunt.cases_for(m)})
            runnable = [mutant for mutant in chosen if mutant.runner not in report.untested]
            note(f"Trying {count(len(runnable), 'mutant')} on {count(len(cases), 'green case')}.")
            found = pool.run(partial(hunt.try_to_kill, mutant) for mutant in runnable)
            fates, report.case_runs = dict(zip(runnable, found, strict=True)), hunt.runs
    listed = {path for gate in site.registry.gates.values() for path in gate.files}
    _tally(report, fates, declarations, [m for m in every if m not in fates], listed - set(paths))
    return report


def _mutants(
    site: Site, path: str, gates: Mapping[str, Gate], report: MutationReport
) -> list[Mutant]:
    if not (site.root / path).is_file():
        raise WorkFailed(f"{path} is listed, but does not exist.", "Mend its path in the registry.")
    text = (site.root / path).read_bytes().decode(errors="surrogateescape")
    owner = next(gate for gate in gates.values() if path in gate.files)
    hint = " ".join(owner.interpreter) or ("" if Path(path).suffix or "\0" in text else "sh")
    language = script_language(path, text, hint)
    if language is None:
        report.unchecked[path] = "it is not shell, Python or JavaScript"
        return []
    errors, mutants = syntax_errors(text, language), mutants_of(path, text, language)
    if errors:
        report.unchecked[path] = "part of it could not be parsed, so some mutants may be missing"
    elif not mutants:
        report.unchecked[path] = "it has no failing exit, test or comparison to change"
    parsing = [mutant for mutant in mutants if syntax_errors(mutant.text, language) <= errors]
    report.dropped += len(mutants) - len(parsing)
    return parsing


@dataclass
class _Hunt:
    bench: Bench
    seconds: dict[Case, float]
    timeout: float | None
    runs: int = 0
    _kills: dict[tuple[Case, str], list[int]] = field(default_factory=lambda: defaultdict(list))

    def cases_for(self, mutant: Mutant) -> list[Case]:
        gates = self.bench.stage.gates
        return [case for case in self.seconds if mutant.runner in gates[case.gate].files]

    def try_to_kill(self, mutant: Mutant, slot: Path) -> Steps[Fate]:
        changed = (mutant.runner, mutant.text)
        for case in sorted(self.cases_for(mutant), key=self._likeliest_first(mutant)):
            self.runs += 1
            limit = self.timeout or 3 + 10 * self.seconds[case]
            ended = yield from self.bench.run(case, slot, limit, changed)
            if ended.hung:
                return "hung"
            if case.mismatch(ended):
                self._kills[case, mutant.runner].append(mutant.line)
                return "killed"
        return "survived"

    def _likeliest_first(self, mutant: Mutant) -> Callable[[Case], tuple[float, ...]]:
        """A case whose message is printed close by, then one that killed a neighbour."""
        lines = mutant.original.split("\n")
        nearby = {
            distance: words_in(" ".join(lines[max(0, start) : end]))
            for distance in (0, 1, 3)
            for start, end in [(mutant.line - 1 - distance, mutant.last_line + distance)]
        }

        def rank(case: Case) -> tuple[float, ...]:
            words = words_in(f"{case.stderr} {case.stdout}")
            echo = sum(len(words & near) / len(words) for near in nearby.values()) if words else 0
            kills = self._kills[case, mutant.runner]
            closeness = max((1 / (1 + abs(line - mutant.line) / 4) for line in kills), default=0)
            hopeless = mutant.operator in _DISARMING and not (case.exit or words)
            return hopeless, -(2 * echo + closeness), self.seconds[case]

        return rank


def _tally(
    report: MutationReport,
    fates: Mapping[Mutant, Fate],
    declarations: Sequence[Declaration],
    not_run: Sequence[Mutant],
    other_files: set[str],
) -> None:
    survivors = [mutant for mutant, fate in fates.items() if fate == "survived"]
    others = [*not_run, *(mutant for mutant, fate in fates.items() if fate != "survived")]
    covered = pair_up(declarations, survivors, others)
    report.mutants, report.killed = len(fates), list(fates.values()).count("killed")
    report.hung = [_described(mutant) for mutant, fate in fates.items() if fate == "hung"]
    report.survivors = [
        _described(mutant) | {"declared": mutant in covered.values(), "entry": draft_entry(mutant)}
        for mutant in survivors
    ]
    for index, entry in enumerate(declarations):
        mutant = covered.get(index)
        if mutant:
            state = "moved" if entry.line not in (None, mutant.line) else "matched"
        elif entry.runner in other_files or any(map(entry.names, not_run)):
            state = "not run"
        else:
            state = "stale"
        now = {"state": state, "now_at": mutant.line if mutant else None}
        report.declarations.append(entry.model_dump(mode="json", by_alias=True) | now)


def _described(mutant: Mutant) -> dict[str, object]:
    return {key: getattr(mutant, key) for key in ("runner", "operator", "snippet", "line", "diff")}
