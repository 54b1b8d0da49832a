import pytest

from tests.support.replies import plan, task, ticket

FIRST = task("T1.1", create=["a.py"])
GOOD = plan(ticket("T1", FIRST))


def test_the_plan_page_has_a_graph_and_the_checkout_is_untouched(world):
    child = ticket("T2", task("T2.1", create=["b.py"]), depends_on="T1", title='Say "hi"]')
    world.planned(ticket("T1", FIRST), child)

    page = (world.plan_folder / "plan.md").read_text()

    assert '  base --> n1["T1: Ticket T1"]\n  n1 --> n2["T2: Say #34;hi#34;#93;"]\n```' in page
    assert world.git("show", f"plan-to-pr/{world.plan_id}/plan:plan.md") == page.strip()
    assert world.git("status", "--porcelain") == ""
    assert world.git("rev-list", "--count", "main") == "1"


def test_a_request_comes_from_a_saved_file_or_stdin_within_its_limit(world):
    world.model.will_say("plan", GOOD)
    request = world.home / "request.txt"
    request.write_bytes("Größe\r\nändern\r\n".encode("utf-16"))

    saved = world.run("plan", "--file", request, "--json").json
    piped = world.run("plan", "--file", "-", "--json", stdin=b"From a pipe\n").json
    refused = world.run("plan", "--file", "-", stdin=b"x" * 100_001, expect=2)

    assert (saved["plan"]["request"], piped["plan"]["request"]) == ("Größe\nändern", "From a pipe")
    assert "100 kB" in refused.err
    assert len(world.model.calls) == 2


BAD_PLANS = {
    "paths": (
        [
            ticket(
                "T1",
                task("T1.1", modify=["src/calc.py"], create=["/etc/x", "../y", "z.py", "z.py"]),
                task("T1.2", create=["calc.py/inner.py", "lib/a.py"]),
                task("T1.3", create=["lib"]),
            ),
        ],
        [
            "did you mean calc.py?",
            "T1.1: /etc/x",
            "T1.1: ../y",
            "z.py more than once",
            "calc.py is a file",
            "lib: it is a folder",
        ],
    ),
    "structure": (
        [
            ticket("T1", FIRST, depends_on="T2", acceptance_criteria=[]),
            ticket("T2", FIRST, depends_on="T1"),
            ticket("T3", task("T3.1"), depends_on="T9"),
        ],
        ["T1.1 is used more than once", "no acceptance criteria", "circle", "depends on T9"],
    ),
    "size": ([ticket(f"T{n}", task(f"T{n}.1")) for n in range(51)], ["limit of 50 tickets"]),
}


@pytest.mark.parametrize(("tickets", "problems"), BAD_PLANS.values(), ids=BAD_PLANS)
def test_a_bad_plan_goes_back_with_all_its_problems(world, tickets, problems):
    world.model.will_say("plan", plan(*tickets), GOOD)

    result = world.run("plan", "Add a feature", "--json")

    _, second = world.model.prompts("plan")
    assert [problem for problem in problems if problem not in second] == []
    assert len(result.json["plan"]["tickets"]) == 1


def test_three_bad_plans_exit_1_and_the_same_command_asks_afresh(world):
    world.model.will_say("plan", "I cannot help with that.")

    world.run("plan", "Add a feature", expect=1)

    assert world.model.calls == ["plan"] * 3
    assert world.run("status", "--json").json["plans"] == []
    world.model.will_say("plan", GOOD)
    assert world.run("plan", "Add a feature", "--json").json["plan"]["spend"]["calls"] == 4


def test_workflow_edits_are_warned_of_and_rival_files_are_chained(world):
    rival = task("T2.1", create=["a.py", ".github/workflows/ci.yml"])
    world.model.will_say("plan", plan(ticket("T1", FIRST), ticket("T2", rival)))

    result = world.run("plan", "Add a feature")

    assert "T2.1 changes the CI workflow" in result.err
    assert "T1 and T2 both create a.py" in result.out
    assert world.report()["tickets"][1]["depends_on"] == "T1"


def test_revise_cannot_alter_reparent_or_extend_finished_work(world):
    other = ticket("T2", task("T2.1", create=["b.py"]))
    world.approved(ticket("T1", FIRST), other).run("execute")
    world.git("merge", "--no-edit", world.branch("T2"))
    before = world.state("plan.json")
    world.model.will_say(
        "revise",
        plan(ticket("T1", FIRST | {"title": "Again"}), other),
        plan(ticket("T1", FIRST, depends_on="T2"), other),
        plan(ticket("T1", FIRST), ticket("T2", *other["tasks"], task("T2.2", create=["c.py"]))),
    )

    result = world.run("revise", "Start over", expect=1)

    _, second, third = world.model.prompts("revise")
    assert "T1.1 is finished, so it must be copied exactly" in second
    assert "T1 is started, so depends_on must stay null" in third
    assert "T2 is merged, so it takes no more tasks" in result.err
    assert world.state("plan.json") == before
    assert world.report()["approval"]["state"] == "approved"


def test_a_dropped_ticket_is_closed_and_its_id_is_never_reused(world):
    second = ticket("T2", task("T2.1", create=["b.py"]))
    world.approved(ticket("T1", FIRST), second).run("ticket")
    world.model.will_say("revise", GOOD, plan(ticket("T1", FIRST), second), GOOD)

    world.run("revise", "Drop T2")
    world.run("revise", "Bring it back")
    world.run("approve", "--yes")
    world.run("ticket")

    assert "the id T2 belonged to something that was dropped" in world.model.prompts("revise")[2]
    assert "**State:** dropped" in (world.plan_folder / "tickets" / "T2.md").read_text()


def test_a_branch_in_the_way_of_ours_is_named_before_a_call_is_spent(world):
    world.git("branch", "plan-to-pr")

    assert "git branch -m" in world.run("plan", "Add a feature", expect=2).err
    assert world.model.calls == []
