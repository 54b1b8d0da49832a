import json

import pytest

from tests.support.replies import edit, file, plan, task, ticket

FIRST, SECOND = task("T1.1", create=["a.py"]), task("T1.2", create=["b.py"])


def everything_written(world):
    files = {path: path.read_bytes() for path in world.plan_folder.rglob("*") if path.is_file()}
    return files, world.git("for-each-ref"), world.git("worktree", "list"), world.model.calls


def damage(world, text):
    (world.plan_folder / "approval.json").write_text(text)


def forge(world, **fields):
    damage(world, json.dumps(world.state("approval.json") | fields))


REFUSALS = {
    "missing": (lambda w: (w.plan_folder / "approval.json").unlink(), 3, "not approved"),
    "stale": (lambda w: w.edit_plan(lambda p: p.update(title="Other")), 3, "stale"),
    "cut off": (lambda w: damage(w, '{"version": 1, "deci'), 3, "approval.json is damaged"),
    "another plan's": (lambda w: forge(w, plan="other-1234"), 3, "stale"),
    "rejected": (lambda w: w.run("reject", "--reason", "Too big"), 4, "Too big"),
}


@pytest.mark.parametrize(("spoil", "code", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_without_a_valid_approval_nothing_is_asked_or_written(world, spoil, code, cause):
    spoil(world.approved())
    before = everything_written(world)

    # With no key, so that the gate is shown to come before the model is set up.
    world.configure(model__provider="gemini")
    for args in (["ticket"], ["execute"], ["execute", "--dry-run"]):
        result = world.run(*args, "--json", expect=code).json
        assert cause in result["error"]
        assert world.plan_id in result["next"]

    assert everything_written(world) == before


def test_each_approved_field_makes_the_approval_stale(world):
    world.approved(ticket("T1", FIRST, SECOND), ticket("T2", task("T2.1", create=["c.py"])))
    world.git("branch", "other")
    approved = (world.plan_folder / "plan.json").read_bytes()
    changes = [
        lambda p: p.update(base="other"),
        lambda p: p.update(request="Something else"),
        lambda p: p["assumptions"].append("More"),
        lambda p: p["tickets"][1].update(depends_on="T1"),
        lambda p: p["tickets"][0]["acceptance_criteria"].append("More"),
        lambda p: p["tickets"][0]["tasks"].reverse(),
        lambda p: p["tickets"][0]["tasks"][0].update(description="More"),
        lambda p: p["tickets"][0]["tasks"][0].update(delete=["calc.py"]),
    ]
    for change in changes:
        world.edit_plan(change)
        assert world.report()["approval"]["state"] == "stale"
        (world.plan_folder / "plan.json").write_bytes(approved)
    assert world.report()["approval"]["state"] == "approved"


def test_reformatting_a_new_base_commit_or_another_budget_keep_the_approval(world):
    world.approved()
    text = json.dumps(world.state("plan.json"), indent="\t", sort_keys=True)
    (world.plan_folder / "plan.json").write_text("\ufeff" + text, newline="\r\n")
    world.commit({"later.py": "x = 1\n"})
    world.configure(budget__max_usd=9)

    world.run("execute")

    assert {"later.py", "new.py"} <= set(world.files())


def test_a_new_destination_is_stale_until_approve_takes_it(world):
    origin = world.add_origin()
    world.approved().configure(forge__push="true")

    world.run("execute", expect=3)
    assert world.git("branch", cwd=origin) == "* main"
    shown = world.run("approve", "--yes").out

    assert 'nothing is pushed" is now "' in shown
    assert world.state("plan.json")["destination"]["push"] is True
    world.run("ticket")


def test_approve_needs_yes_without_a_terminal_and_shows_the_expected_calls(world):
    world.planned(ticket("T1", FIRST, SECOND), ticket("T2", task("T2.1", create=["c.py"])))
    world.configure(budget__max_calls=4, checks__test="make check")

    result = world.run("approve", stdin=b"a\n", expect=2)

    assert "approve --yes" in result.err
    assert not (world.plan_folder / "approval.json").exists()
    assert "5 more model calls" in result.out
    assert "`make check`" in result.out
    assert "budget.max_calls will stop this plan" in result.err


def test_approve_shows_what_a_revision_and_a_hand_edit_changed(world):
    world.approved(ticket("T1", FIRST, SECOND))
    world.model.will_say("revise", plan(ticket("T1", FIRST, task("T1.3", create=["c.py"]))))
    world.run("revise", "Swap b for c")
    world.edit_plan(lambda p: p["tickets"][0]["tasks"][0].update(modify=["calc.py"]))

    assert world.run("approve", "--yes", "--json").json["changes"] == [
        'T1.1 modify: added "calc.py"',
        "T1.3 is new: Do T1.3",
        "T1.2 is dropped: Do T1.2",
    ]
    assert "calc.py" in (world.plan_folder / "plan.md").read_text()


def test_a_hand_edit_that_cannot_be_carried_out_is_shown_but_not_approved(world):
    world.planned()
    for parent, cause in [("T1", "circle"), ("T9", "no ticket of this plan")]:
        world.edit_plan(lambda p, parent=parent: p["tickets"][0].update(depends_on=parent))

        assert world.report()["tickets"][0]["depends_on"] == parent
        assert cause in world.run("approve", "--yes", expect=2).err
    world.edit_plan(lambda p: p["tickets"][0].update(depends_on=None, titel="Typo"))
    assert "titel" in world.run("approve", "--yes", expect=2).err
    assert not (world.plan_folder / "approval.json").exists()


@pytest.mark.parametrize("during", ["discover T1", "code T1.1"])
def test_a_withdrawal_stops_a_run_at_once_and_no_reply_is_lost(world, during):
    world.approved(ticket("T1", FIRST), ticket("T2", task("T2.1", create=["c.py"])))
    world.model.before_answering(during, f"rm '{world.plan_folder}/approval.json'")
    ran = f"if [ -e {FIRST['create'][0]} ]; then touch '{world.folder}/ran'; fi"
    world.configure(checks__test=ran, checks__sandbox="off")

    world.run("execute", "--jobs", "1", expect=3)

    assert world.model.calls[-1] == during
    assert not (world.folder / "ran").exists()
    assert world.committed_tasks() == []
    assert not (world.plan_folder / "approval.json").exists()
    world.run("approve", "--yes")
    world.run("execute", "--ticket", "T1")
    assert world.model.calls == ["plan", "discover T1", "code T1.1"]


def test_finished_tasks_stay_finished_through_a_hand_edit_and_a_revision(world):
    world.approved(ticket("T1", FIRST)).run("execute")
    built = world.git("rev-parse", world.branch())
    world.edit_plan(lambda p: p["tickets"][0]["tasks"][0].update(title="Reworded"))
    assert "it is finished, and stays as it was built" in world.run("approve", "--yes").out
    more = task("T1.2", modify=["a.py"], create=["b.py"])
    world.model.will_say("revise", plan(ticket("T1", FIRST | {"title": "Reworded"}, more)))
    world.model.will_say("code T1.2", edit("a.py", "# T1.1", "A = 1") + file("b.py", "B = 1\n"))

    world.run("revise", "Add b")
    world.run("approve", "--yes")
    world.run("execute")

    assert world.committed_tasks() == ["T1.1", "T1.2"]
    assert world.git("rev-parse", f"{world.branch()}^") == built
    assert world.model.calls.count("code T1.1") == 1
    assert "[x] **T1.2**" in (world.plan_folder / "prs" / "T1.md").read_text()
