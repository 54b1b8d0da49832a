"""What is measured, and its target. Each case yields rows of the table."""

import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.overhead import projects
from benchmarks.overhead.installs import footprint
from benchmarks.overhead.many_plans import copy_plan
from benchmarks.overhead.rig import Cost, FailedRun, Rig
from benchmarks.overhead.table import Row
from benchmarks.overhead.tools import Aider, Peer, PlanToPr, Tool

OURS, TESTED = PlanToPr.name, "with its tests"
# Tasks that only create files cost the most: the ticket then needs a call to choose files.
FIVE_TASKS = [[projects.shop_addition(number) for number in range(5)]]


@dataclass(frozen=True)
class Bench:
    rig: Rig
    ours: PlanToPr
    peers: list[Peer]
    runs: int
    shop: Path
    django: Path
    django_python: Path

    @property
    def untested(self) -> PlanToPr:
        return self.ours.with_test_command("")

    def medians(self, one_round: Callable[[], Iterable[tuple[str, Cost]]]) -> dict[str, Cost]:
        """Every round runs everything, so that a slow minute falls on all sides."""
        costs = defaultdict(list)
        for _ in range(self.runs):
            for name, cost in one_round():
                print(f"  {name}: {cost.cpu:.2f} s of CPU, {cost.wall:.2f} s", file=sys.stderr)
                costs[name].append(list(vars(cost).values()))
        return {
            name: Cost(*map(statistics.median, zip(*runs, strict=True)))
            for name, runs in costs.items()
        }

    def contest(self, tested: PlanToPr) -> dict[str, Tool]:
        return {OURS: self.untested, TESTED: tested} | {peer.name: peer for peer in self.peers}


def help_text(bench: Bench) -> Iterator[Row]:
    tools, folder = [bench.ours, *bench.peers], bench.rig.scratch
    costs = bench.medians(lambda: ((tool.name, tool.run(folder, "--help")[0]) for tool in tools))
    yield _beside_aider("`--help`, CPU s", _column(costs, "cpu"), 0.35)


def small(bench: Bench) -> Iterator[Row]:
    def one_round() -> Iterator[tuple[str, Cost]]:
        for name, tool in bench.contest(bench.ours).items():
            with bench.rig.clone(bench.shop) as folder:
                yield name, tool.make(folder, projects.shop_edit("orders"))

    costs = bench.medians(one_round)
    yield from _task_rows("10 files", costs, 0.30, 120)
    yield Row("10 files, model calls", _column(costs, "calls"))
    yield Row("10 files, prompt characters", _column(costs, "characters"))


def django(bench: Bench) -> Iterator[Row]:
    tests = f"PYTHONPATH=. {bench.django_python} tests/runtests.py utils_tests.test_text"
    tools = bench.contest(bench.ours.with_test_command(tests))

    def one_round() -> Iterator[tuple[str, Cost]]:
        for name, tool in tools.items():
            with bench.rig.clone(bench.django) as folder:
                for state in ("cold", "warm"):
                    yield f"{name}, {state}", tool.make(folder, projects.DJANGO_EDIT)

    found = bench.medians(one_round)
    for state in ("cold", "warm"):
        costs = {name: found[f"{name}, {state}"] for name in tools}
        yield from _task_rows(f"Django {state}", costs, 0.25, 250)
    yield Row("Django, prompt characters", _column(costs, "characters"))


def jobs(bench: Bench) -> Iterator[Row]:
    tickets = [[projects.shop_edit(name)] for name in projects.MODULES]

    def one_round() -> Iterator[tuple[str, Cost]]:
        for count in ("1", "8"):
            with bench.rig.clone(bench.shop) as folder:
                bench.ours.approved(folder, tickets)
                yield count, bench.ours.execute(folder, tickets, "--jobs", count, delay=2)

    wall = _column(bench.medians(one_round), "wall")
    yield Row("8 tickets with tests, 2 s a call, `--jobs 1`, wall s", {OURS: wall["1"]})
    yield Row("the same, `--jobs 8`", {OURS: wall["8"]}, wall["8"] / wall["1"], most_ratio=0.3)


def calls(bench: Bench) -> Iterator[Row]:
    with bench.rig.clone(bench.shop) as folder:
        cost = bench.untested.deliver(folder, FIVE_TASKS)
    yield Row("5 tasks in one ticket, model calls", {OURS: cost.calls}, most=7)


def status(bench: Bench) -> Iterator[Row]:
    tool, rig = bench.untested, bench.rig

    def listed(folder: Path) -> list[dict[str, str]]:
        return list(json.loads(tool.run(folder, "status", "--json")[1])["plans"])

    def cpu(folder: Path, count: int) -> float:
        states = [plan["state"] for plan in listed(folder)]
        if states != ["in review"] * count:
            raise FailedRun(f"`status` listed {len(states)} plans, in the states {set(states)}.")
        return bench.medians(lambda: [(OURS, tool.run(folder, "status")[0])])[OURS].cpu

    with rig.clone(bench.shop) as folder:
        tool.deliver(folder, _plan_of(2))
        # Once the base has moved, each open ticket must be checked for a merge.
        (folder / "README.md").write_text("# The shop\n")
        rig.git(folder, "commit", "--all", "--message", "Move on")
        plan_id, one = listed(folder)[0]["id"], cpu(folder, 1)
        copy_plan(rig, folder, plan_id, range(1, 100))
        hundred = cpu(folder, 100)
        copy_plan(rig, folder, plan_id, range(100, 1000))
        thousand = cpu(folder, 1000)
    yield Row("`status`, 1 plan, CPU s", {OURS: one})
    yield Row("`status`, 100 plans", {OURS: hundred})
    yield Row("`status`, 1,000 plans", {OURS: thousand}, thousand / hundred, most_ratio=10)


def size(bench: Bench) -> Iterator[Row]:
    def one_round() -> Iterator[tuple[str, Cost]]:
        for name, tickets in (("usual", 2), ("large", 20)):
            with bench.rig.clone(bench.shop) as folder:
                yield name, bench.untested.deliver(folder, _plan_of(tickets))

    usual, large = (cost.cpu for cost in bench.medians(one_round).values())
    yield Row("2 tickets of 3 tasks, CPU s", {OURS: usual})
    yield Row("20 tickets of 3 tasks", {OURS: large}, large / usual, most_ratio=10)


def installed(bench: Bench) -> Iterator[Row]:
    found = {tool.name: footprint(tool.venv) for tool in (bench.ours, *bench.peers)}
    yield Row("installed, MB", {name: megabytes for name, (megabytes, _) in found.items()})
    yield Row("installed, packages", {name: count for name, (_, count) in found.items()})


CASES = {"help": help_text} | {
    case.__name__: case for case in (small, django, jobs, calls, status, size, installed)
}


def _plan_of(tickets: int) -> list[list[projects.Edit]]:
    return [[projects.shop_addition(3 * n + step) for step in range(3)] for n in range(tickets)]


def _column(costs: dict[str, Cost], measure: str) -> dict[str, float]:
    return {name: getattr(cost, measure) for name, cost in costs.items()}


def _beside_aider(measure: str, figures: dict[str, float], most_ratio: float) -> Row:
    ratio = figures[OURS] / figures[Aider.name] if Aider.name in figures else None
    return Row(measure, figures, ratio, most_ratio=most_ratio)


def _task_rows(
    label: str, costs: dict[str, Cost], most_ratio: float, megabytes: int
) -> Iterator[Row]:
    for name, sides in ((label, costs), (f"{label}, {TESTED}", {**costs, OURS: costs[TESTED]})):
        yield _beside_aider(f"{name}, CPU s", _column(sides, "cpu"), most_ratio)
        yield Row(f"{name}, peak MB", _column(sides, "memory"), most=megabytes)
