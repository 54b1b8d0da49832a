"""Any plan is refused, or comes back with every ticket able to see what it needs."""

import random
from collections import Counter
from types import SimpleNamespace

from plan_to_pr.core.execution import Execution
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.pipeline.plans.mending import mend
from plan_to_pr.pipeline.plans.plan_check import plan_problems
from tests.support.replies import plan, task, ticket

BASE = ["old0.py", "old1.py"]
NEW = [f"new{n}.py" for n in range(5)] + ["migrations/0001.py", "migrations/0002.py"]
REPO = SimpleNamespace(tree=lambda _: dict.fromkeys(BASE))


def any_plan(dice, wild):
    """A tame plan can be carried out in some order. A wild one may be anything."""
    names = [f"T{n}" for n in range(1, dice.randint(2, 7))]
    tasks, made = {name: [] for name in names}, list(BASE)
    for number, owner in enumerate([*names, *dice.choices(names, k=dice.randint(0, 6))]):
        known = BASE + NEW if wild else list(made)
        fresh = NEW if wild else [path for path in NEW if path not in made]
        create = dice.sample(fresh, min(len(fresh), dice.randint(0, 2)))
        made += create
        verb = dice.choice(["modify", "uses", "uses", *["delete"] * wild])
        files = {verb: [p for p in dice.sample(known, dice.randint(0, 2)) if p not in create]}
        tasks[owner].append(task(f"{owner}.{number}", create=create, **files))
    tickets = []
    for place, name in enumerate(names):
        parents = names if wild and dice.random() < 0.2 else names[:place]
        parent = dice.choice([None, None, None, *parents])
        dice.shuffle(tasks[name])
        tickets.append(ticket(name, *tasks[name], depends_on=parent))
    dice.shuffle(tickets)
    return PlanContent.model_validate(plan(*tickets))


def assert_sound(mended):
    """Plays each branch from the base, with none of the product's helpers."""
    tickets, lines = {t.id: t for t in mended.tickets}, {}
    for name in tickets:
        line = [name]
        while parent := tickets[line[0]].depends_on:
            assert parent not in line
            line.insert(0, parent)
        lines[name], disk = line, set(BASE)
        for step in (step for above in line for step in tickets[above].tasks):
            assert disk.isdisjoint(step.create)
            disk |= set(step.create)
            assert disk >= {*step.modify, *step.uses, *step.delete}
            disk -= set(step.delete)
    for thing in [*NEW, "migrations/"]:
        makers = {t.id for t, step in mended.tasks() if thing in " ".join(step.create)}
        assert not makers or any(makers <= set(line) for line in lines.values())


def test_a_plan_is_refused_or_sound():
    outcomes = Counter()
    for seed in range(200):
        wild = seed % 2 == 0
        written = any_plan(random.Random(seed), wild)
        before = written.model_dump()
        mended, changes = mend(written, BASE, Execution())

        assert written.model_dump() == before
        assert bool(changes) == (mended != written), seed
        assert sorted(t.id for _, t in mended.tasks()) == sorted(t.id for _, t in written.tasks())
        if problems := plan_problems(mended, REPO, "base", Execution()):
            assert wild, (seed, problems)
            outcomes["refused"] += 1
            continue
        assert_sound(mended)
        assert mend(mended, BASE, Execution()) == (mended, []), seed
        outcomes.update({change.split()[0] == "Merged" for change in changes})

    assert min(outcomes[kind] for kind in ("refused", True, False)) > 8
