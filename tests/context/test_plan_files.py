from types import SimpleNamespace

import pytest

from plan_to_pr.core.execution import Execution, TaskRecord, TicketRecord
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.pipeline.plans.plan_check import plan_problems
from tests.support.replies import plan, task, ticket

REPO = SimpleNamespace(tree=lambda commit: dict.fromkeys(["README.md", "shop/cart.py"]))


def problems(*tickets, **records):
    content = PlanContent.model_validate(plan(*tickets))
    return plan_problems(content, REPO, "base", Execution(tickets=records))


def started(task_id, **fields):
    tasks = {task_id: TaskRecord(commit="c")}
    return TicketRecord(branch="b", base_commit="base", head="c", tasks=tasks, **fields)


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ([{"create": ["Readme.md"]}], "README.md differs only in letter case"),
        ([{"create": ["a.py", "A.py"]}], "a.py differs only in letter case"),
        ([{"create": ["Readme.md"], "delete": ["README.md"]}], None),
        ([{"create": ["shop"]}], "it is a folder"),
        ([{"create": ["shop"], "delete": ["shop/cart.py"]}], None),
        ([{"create": ["README.md/a.py"]}], "README.md is a file, not a folder"),
        ([{"modify": ["shop"]}], "needs shop, which does not exist"),
        ([{"delete": ["README.md"]}, {"modify": ["README.md"]}], "T1.1 has deleted by then"),
        (
            [{"create": ["a.py"], "uses": ["b.py"]}, {"create": ["b.py"], "uses": ["a.py"]}],
            "T1.2 creates, and that needs a file of T1.1; make them one task",
        ),
    ],
)
def test_files_of_one_ticket(steps, said):
    found = problems(ticket("T1", *(task(f"T1.{n}", **s) for n, s in enumerate(steps, 1))))

    assert [said in problem for problem in found] == ([True] if said else [])


@pytest.mark.parametrize(
    ("records", "said"),
    [
        ({}, "or make T2 depend on T1"),
        ({"T2": started("T2.1")}, "move T2.2 to a new ticket that depends on T1"),
        ({"T1": started("T1.1", merged=True)}, "is not on the base, though T1 has merged"),
        (
            {"T1": started("T1.1", merged=True), "T2": started("T2.1")},
            "T1 merged after T2 started; move T2.2 to a new ticket",
        ),
    ],
)
def test_the_advice_about_another_tickets_file_can_be_followed(records, said):
    first = ticket("T1", task("T1.1", create=["a.py"]))
    second = ticket("T2", task("T2.1", create=["b.py"]), task("T2.2", uses=["a.py"]))

    [problem] = problems(first, second, **records)

    assert said in problem
