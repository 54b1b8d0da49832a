"""`batch` in one clone."""

from markdown_it import MarkdownIt

from tests.batch.conftest import ONE, TWO_TASKS, ask_for, batch, subjects
from tests.governance.minimal import minimal_server
from tests.models.shared import use_openai
from tests.support import replies
from tests.support.model_servers import OpenAIServer
from tests.support.replies import task, ticket

OTHER = ticket("T2", task("T2.1", create=["c.py"], uses=["calc.py"]))


def two_approved(world):
    first = world.approved(ONE, request="First").plan_id
    return first, world.approved(OTHER, request="Second").plan_id


def test_a_request_is_planned_once_and_only_a_person_approves(world):
    world.planned(ONE, request="Made by hand")
    flags = ask_for(world, "Add a", "Add b", "Add  a ", "Made by hand")

    first = batch(world, *flags)
    a, b = first["planned"]
    world.run("approve", "--yes", "--plan", a)
    world.run("reject", "--reason", "No", "--plan", b)
    second = batch(world, *flags)
    third = world.run("batch", *flags)

    assert [item["plan"] for item in first["awaiting_approval"]] == [world.plan_id, a, b]
    assert (first["opened"], first["spend"]["calls"]) == ([], 2)
    assert (second["planned"], subjects(second["opened"])) == ([], [(a, "T1")])
    assert subjects(second["awaiting_approval"]) == [(world.plan_id, None)]
    assert "0 plans made, 0 PRs opened, 1 open in all. Cost: 0 model calls" in third.out
    assert world.model.calls == ["plan"] * 3 + ["code T1.1"]


def test_a_failing_task_stops_no_other_and_is_parked_until_the_plan_changes(world):
    bad, good = two_approved(world)
    world.model.will_say("code T1.1", "No code here.")
    world.configure(batch__park_after=2)

    first, _ = batch(world, expect=1), batch(world, expect=1)
    paid = world.model.calls
    parked = batch(world)

    assert subjects(first["failed"]) == subjects(parked["parked"]) == [(bad, "T1")]
    assert subjects(first["opened"]) == [(good, "T2")]
    assert world.model.calls == paid

    changed = ticket("T1", task("T1.1", description="Differently", create=["a.py"]))
    world.model.will_say("revise", replies.plan(changed))
    world.model.will_say("code T1.1", replies.file("a.py", "A = 1\n"))
    world.run("revise", "Do it differently", "--plan", bad)
    assert "stale" in batch(world)["awaiting_approval"][0]["text"]
    world.run("approve", "--yes", "--plan", bad)
    assert subjects(batch(world)["opened"]) == [(bad, "T1")]


def test_a_quota_stops_the_batch_and_is_nobodys_failure(world):
    two_approved(world)
    world.configure(batch__park_after=1)
    world.model.before_answering("code T1.1", "exit 75")

    stopped = batch(world, expect=75)
    assert stopped["stopped"] and not stopped["failed"]
    assert "code T2.1" not in world.model.calls

    world.model.before_answering("code T1.1", "")
    assert len(batch(world)["opened"]) == 2


def test_the_batchs_budget_stops_it_and_a_plans_budget_only_that_plan(world):
    long = world.approved(TWO_TASKS, request="Long").plan_id
    short = world.approved(OTHER, request="Short").plan_id

    by_batch = batch(world, env={"PLAN_TO_PR_BATCH__MAX_TOTAL_CALLS": 1}, expect=6)
    by_plan = batch(world, env={"PLAN_TO_PR_BUDGET__MAX_CALLS": 2}, expect=6)

    assert "batch.max_total_calls is 1" in by_batch["stopped"]
    assert (by_batch["spend"]["calls"], by_batch["opened"]) == (1, [])
    assert (by_plan["stopped"], subjects(by_plan["deferred"])) == (None, [(long, None)])
    assert subjects(by_plan["opened"]) == [(short, "T2")]


def test_the_batchs_dollars_are_a_ceiling(world):
    with OpenAIServer() as server:
        use_openai(
            world,
            server,
            model__name="local-model",
            model__price__input=0,
            model__price__output=100,
        )
        # Room for one call, and not for a second once that is paid.
        world.configure(batch__max_total_usd=0.401)
        server.will(server.says(replies.plan(ONE)))
        stopped = batch(world, *ask_for(world, "Add a", "Add b"), expect=6)

    assert "batch.max_total_usd is 0.401" in stopped["error"]
    assert len(stopped["planned"]) == 1 and 0 < stopped["spend"]["usd"] < 0.401


def test_a_refusal_stops_the_batch(world):
    two_approved(world)
    with minimal_server() as server:
        server.faults["calls"] = (403, '{"decision": "deny", "reason": "Frozen"}')
        refused = batch(world, env={"PLAN_TO_PR_GOVERNANCE__URL": server.url}, expect=5)

    assert "Frozen" in refused["stopped"]
    assert (refused["opened"], refused["failed"], refused["spend"]["calls"]) == ([], [], 1)


def test_the_cap_holds_tickets_back_until_a_pr_merges(world):
    world.approved(ONE, ticket("T2", task("T2.1", create=["c.py"]), depends_on="T1"))
    world.configure(batch__max_open_prs=1)

    capped = batch(world)
    world.git("merge", world.branch("T1"))
    freed = batch(world)

    assert subjects(capped["opened"]) == [(world.plan_id, "T1")]
    assert subjects(capped["deferred"]) == subjects(freed["opened"]) == [(world.plan_id, "T2")]


def test_a_damaged_plan_and_an_oversized_request_stop_nothing_else(world):
    (world.planned(ONE).plan_folder / "plan.json").write_text("{")

    result = batch(world, *ask_for(world, "x" * 100_001, "Add a"), expect=2)

    too_long, damaged = (item["text"] for item in result["failed"])
    assert "requests.txt, line 1: The request is over" in too_long and "damaged" in damaged
    assert len(result["planned"]) == 1


def test_the_job_summary_is_appended_as_inert_text(world):
    flags, page = ask_for(world, "Add a"), world.folder / "summary.md"
    world.model.will_say("plan", replies.plan(ONE, title="<img src=x> [a](b)"))
    page.write_text("An earlier step\n")

    (plan_id,) = batch(world, *flags, env={"GITHUB_STEP_SUMMARY": page})["planned"]

    html = MarkdownIt().render(page.read_text())
    assert html.startswith("<p>An earlier step</p>") and "Awaiting approval (1)" in html
    assert f"<code>plan-to-pr approve --plan {plan_id}</code>" in html
    assert "&lt;img src=x&gt; [a](b)" in html
