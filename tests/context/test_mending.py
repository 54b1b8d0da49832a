import json

import pytest

from tests.support.replies import plan, task, ticket


def one(name, parent=None, **files):
    return ticket(name, task(f"{name}.1", **files), depends_on=parent)


def parents(tickets):
    return {each["id"]: each["depends_on"] for each in tickets}


@pytest.mark.parametrize(
    ("tickets", "expected", "said"),
    [
        (
            [one("T1", create=["b.py"], uses=["a.py"]), one("T2", create=["a.py"])],
            {"T1": "T2", "T2": None},
            "T1 now depends on T2: T1 needs a.py, which T2 creates",
        ),
        (
            [
                one("T1", create=["a.py"]),
                one("T2", create=["pkg/b.go"]),
                one("T3", "T1", create=["c.py"], uses=["a.py", "pkg"]),
            ],
            {"T1": None, "T2": "T1", "T3": "T2"},
            "T3 now depends on T2, not T1",
        ),
        (
            [one("T1", create=["a.py"]), one("T2", create=["a.py"])],
            {"T1": None, "T2": "T1"},
            "T2.1 now modifies a.py",
        ),
        (
            [one("T1", create=["db/migrate/1_a.rb"]), one("T2", create=["db/migrate/2_b.rb"])],
            {"T1": None, "T2": "T1"},
            "each add a database migration",
        ),
        (
            [one("T1", modify=["calc.py"]), one("T2", modify=["calc.py"])],
            {"T1": None, "T2": None},
            "T1 and T2 both change calc.py",
        ),
    ],
    ids=["missing parent", "two parents", "same file", "migrations", "only a warning"],
)
def test_a_plan_is_mended_with_no_further_call(world, tickets, expected, said):
    world.model.will_say("plan", plan(*tickets))
    result = world.run("plan", "Add things", "--json")

    assert parents(result.json["plan"]["tickets"]) == expected
    assert said in " ".join([*result.json["plan"]["mends"], *result.err.split()])
    assert world.model.calls == ["plan"]


def test_nulls_and_a_folder_with_a_slash_cost_no_call_and_each_ticket_moves_once(world):
    tickets = [one(f"T{n}", create=[f"migrations/{n}.sql"]) for n in (1, 2, 3)]
    tickets[0]["description"] = None
    tickets[0]["tasks"][0] |= {"create": ["migrations/1.sql", "pkg/a.go"], "uses": None}
    tickets[1]["tasks"][0]["uses"] = ["pkg/"]
    world.model.will_say(
        "plan", json.dumps({"title": "A", "assumptions": None, "tickets": tickets})
    )

    mends = world.run("plan", "Add things", "--json").json["plan"]["mends"]

    assert [mend.partition(":")[0] for mend in mends] == [
        "T2 now depends on T1",
        "T3 now depends on T2",
    ]


def test_tickets_that_need_each_other_become_one_that_runs(world):
    world.approved(
        ticket("T1", task("T1.1", create=["a.py"]), task("T1.2", create=["c.py"], uses=["b.py"])),
        one("T2", create=["b.py"], uses=["a.py"]),
        one("T3", "T2", create=["d.py"]),
    )
    world.run("execute")

    tickets = world.report()["tickets"]
    assert parents(tickets) == {"T1": None, "T3": "T1"}
    assert tickets[0]["acceptance_criteria"] == ["T1 works", "T2 works"]
    assert world.committed_tasks() == ["T1.1", "T2.1", "T1.2"]


def test_what_cannot_be_mended_goes_back_to_the_model_and_then_fails(world):
    world.model.will_say("plan", plan(one("T1", create=["a.py"], uses=["invented.py"])))
    result = world.run("plan", "Add things", expect=1)

    assert "asking again: The plan cannot be carried out: T1.1 needs invented.py" in result.err
    assert "T1.1 needs invented.py" in world.model.prompts("plan")[1]


def test_a_hand_edit_is_mended_shown_and_approved_as_mended(world):
    world.planned(one("T1", create=["a.py"]), one("T2", create=["b.py"]))
    world.edit_plan(lambda edited: edited["tickets"][1]["tasks"][0].update(uses=["a.py"]))

    assert "T2 now depends on T1" in world.run("approve", "--yes").text
    world.run("execute")

    assert "a.py" in world.files("T2")
    written = json.loads((world.plan_folder / "plan.json.replaced").read_text())
    assert parents(written["tickets"]) == {"T1": None, "T2": None}


def test_a_started_ticket_keeps_its_parent_and_new_ones_go_after_it(world):
    started = one("T1", create=["migrations/1.py"])
    world.approved(started).run("execute")
    grown = ticket("T1", *started["tasks"], task("T1.2", create=["c.py"], uses=["b.py"]))
    new = one("T2", create=["migrations/2.py", "b.py"])
    world.model.will_say("revise", plan(grown, new), plan(new, started))
    world.run("revise", "Add more")

    assert "T1.2 needs b.py" in world.model.prompts("revise")[1]
    assert parents(world.report()["tickets"]) == {"T1": None, "T2": "T1"}
