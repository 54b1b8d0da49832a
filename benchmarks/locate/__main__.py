"""python -m benchmarks.locate [--cases FILE] [--history NAME=REPO ...] [--fit]"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.locate.bm25 import Bm25
from benchmarks.locate.cases import Batch, from_file, from_history
from plan_to_pr.context.index import Index
from plan_to_pr.context.ranking import FIXED_WEIGHTS, WEIGHTS, evidence, named_paths, order

Evidence = dict[str, dict[str, float]]
# Gives the weights fitted without the named project.
Fit = Callable[[str | None], dict[str, float]]


@dataclass(frozen=True)
class Trial:
    project: str
    gold: list[str]
    baseline: list[str]
    named: list[str]
    plain: Evidence
    with_history: Evidence | None

    def ranking(self, found: Evidence, weights: Mapping[str, float]) -> list[str]:
        return [file.path for file in order(found, {**weights, **FIXED_WEIGHTS}, self.named)]


def trials_of(batch: Batch) -> Iterator[Trial]:
    index = Index.build(batch.repo, batch.commit, batch.repo.tree(batch.commit), batch.commit)
    plain, baseline = replace(index, history=[]), Bm25(batch.repo, batch.commit)
    for case in batch.cases:
        yield Trial(
            batch.project,
            case.gold,
            baseline.rank(case.request)[:10],
            named_paths(index, case.request),
            evidence(plain, case.request),
            evidence(index, case.request) if index.history else None,
        )


def fitter(trials: list[Trial]) -> Fit:
    from benchmarks.locate.fit import Fitter

    both = ((t, found) for t in trials for found in (t.plain, t.with_history) if found)
    return Fitter([(trial.project, found, trial.gold) for trial, found in both]).weights


def report(trials: list[Trial], fit: Fit | None) -> None:
    results: dict[str, dict[str, list[list[bool]]]] = defaultdict(lambda: defaultdict(list))
    projects = list(dict.fromkeys(trial.project for trial in trials))
    for project in projects:
        methods = {"index": WEIGHTS}
        if fit and len(projects) > 1:
            methods["left out of the fit"] = fit(project)
        for trial in (trial for trial in trials if trial.project == project):
            rankings = {"BM25": trial.baseline}
            for method, weights in methods.items():
                rankings[method] = trial.ranking(trial.plain, weights)
                if trial.with_history:
                    rankings[f"{method}, with history"] = trial.ranking(trial.with_history, weights)
            for method, paths in rankings.items():
                marks = [bool({*paths[:1]} & {*trial.gold})]
                marks += [{*trial.gold} <= {*paths[:top]} for top in (5, 10)]
                results[project][method].append(marks)
                results["all"][method].append(marks)
    print("| Project | Method | Cases | hit@1 | Acc@5 | Acc@10 |\n|---|---|---|---|---|---|")
    for project in [*projects, "all"]:
        for method, rows in results[project].items():
            shares = " | ".join(f"{100 * sum(c) / len(rows):.1f}" for c in zip(*rows, strict=True))
            print(f"| {project} | {method} | {len(rows)} | {shares} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.locate")
    parser.add_argument("--cases", type=Path, help="JSON lines; see docs/context.md")
    parser.add_argument("--history", nargs="+", default=[], metavar="[NAME=]REPO")
    parser.add_argument("--most", type=int, default=100, help="cases to take from each history")
    parser.add_argument("--work", type=Path, help="keeps downloads and clones between runs")
    parser.add_argument("--fit", action="store_true", help="also fit weights; needs numpy")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        batches = list(from_file(options.cases, work)) if options.cases else []
        for name, _, source in (entry.rpartition("=") for entry in options.history):
            folder = Path(source).resolve()
            batches += from_history(name or folder.name, folder, work, options.most)
        trials = [trial for batch in batches for trial in trials_of(batch)]
    if not trials:
        parser.error("no cases: give --cases, or --history with a longer history")
    fit = fitter(trials) if options.fit else None
    report(trials, fit)
    if fit:
        print(f"\nWeights fitted on all cases:\n{json.dumps(fit(None), indent=4)}")


if __name__ == "__main__":
    main()
