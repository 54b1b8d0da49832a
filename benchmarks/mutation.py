"""`gates mutate` against every case for every mutant in series: `python -m benchmarks.mutation`.

The gate is a shell hook with a pair of mutants and a case for each of its rules. Both ways use the
same code to run a case, so the figures differ only by order, early stopping and parallelism.
"""

import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from plan_to_pr.gates.registry import OWN_FOLDER
from plan_to_pr.harness.bench import Bench
from plan_to_pr.harness.cases import Case
from plan_to_pr.harness.mutants import Mutant, mutants_of
from plan_to_pr.harness.mutation import Options, mutate
from plan_to_pr.harness.processes import Pool, Steps
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.stage import Stage

RULES = ("drop", "truncate", "force", "sudo", "chmod", "curl", "reset", "clean", "kill", "mkfs")
# These have no case, so that some mutants survive and cost a run of every case.
UNTESTED = ("shred", "reboot")


def write_gate(root: Path) -> None:
    branches = (
        f'if echo "$input" | grep -qw {word}; then\n  echo "no {word}" >&2\n  exit 2\nfi\n'
        for word in (*RULES, *UNTESTED)
    )
    gate = {"runner": "guard.sh", "trigger": {"kind": "manual"}}
    files = {
        "guard.sh": "input=$(cat)\n" + "".join(branches),
        f"{OWN_FOLDER}/registry.json": json.dumps({"version": 1, "gates": {"guard": gate}}),
    }
    for word in (*RULES, "ls", "cat"):
        facts = {"stdin.json": json.dumps({"command": word}), "exit": "0", "reason": word}
        facts |= {"exit": "2", "stderr": f"no {word}"} if word in RULES else {}
        files |= {f"{OWN_FOLDER}/cases/guard/{word}/{name}": text for name, text in facts.items()}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def exhaustively(site: Site) -> tuple[int, int]:
    mutants = mutants_of("guard.sh", (site.root / "guard.sh").read_text(), "bash")

    def survives(bench: Bench, cases: list[Case], mutant: Mutant, slot: Path) -> Steps[bool]:
        mismatches = []
        for case in cases:
            ended = yield from bench.run(case, slot, 60, (mutant.runner, mutant.text))
            mismatches.append(case.mismatch(ended))
        return not any(mismatches)

    with Pool(1) as pool:
        bench = Bench(Stage(site, site.registry.gates), pool)
        cases = bench.cases()
        bench.test(cases)
        survived = pool.run(partial(survives, bench, cases, mutant) for mutant in mutants)
    return len(mutants) * len(cases), sum(survived)


def as_shipped(site: Site, jobs: int | None) -> tuple[int, int]:
    report = mutate(site, (), Options(jobs=jobs), lambda note: None)
    return report.case_runs, len(report.survivors)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_gate(Path(folder))
        site = Site.open(Path(folder))
        ways: dict[str, Callable[[], tuple[int, int]]] = {
            "every case, in series": partial(exhaustively, site),
            "gates mutate --jobs 1": partial(as_shipped, site, 1),
            "gates mutate": partial(as_shipped, site, None),
        }
        slowest = 0.0
        for name, way in ways.items():
            started = time.monotonic()
            runs, survivors = way()
            seconds = time.monotonic() - started
            slowest = slowest or seconds
            figures = f"{runs:4} runs {survivors:2} survivors {seconds:6.2f} s"
            print(f"{name:22} {figures} {slowest / seconds:5.1f} times as fast")


if __name__ == "__main__":
    main()
