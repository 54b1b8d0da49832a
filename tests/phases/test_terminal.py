from tests.phases.terminal import at_a_terminal
from tests.support.replies import task, ticket

QUESTION = "[a/r/N]"


def test_approve_asks_until_it_understands_enter_decides_nothing_and_reject_asks_why(world):
    answers = [(QUESTION, "maybe\n"), (QUESTION, "\n")]

    code, text = at_a_terminal(world.planned(), "approve", answers=answers)

    assert text.index("Do T1.1") < text.index("nothing is pushed") < text.index(QUESTION)
    assert (code, "Nothing was decided." in text) == (0, True)
    assert not (world.plan_folder / "approval.json").exists()

    _, text = at_a_terminal(world, "approve", answers=[(QUESTION, "\x04")])

    assert "Nothing was decided." in map(str.strip, text.splitlines())

    at_a_terminal(world, "approve", answers=[(QUESTION, "r\n"), ("Why?", "Too big\n")])

    assert "Too big" in world.run("execute", expect=4).err


def test_an_edit_made_while_the_question_is_open_is_not_approved(world):
    def edit_then_approve():
        world.edit_plan(lambda plan: plan.update(title="Unseen"))
        return "A\n"

    at_a_terminal(world.planned(), "approve", answers=[(QUESTION, edit_then_approve)])

    approval = world.state("approval.json")
    assert approval["decision"] == "approved"
    assert approval["by"] == "Test User <test@example.invalid>"
    assert world.state("plan.json")["title"] == "Unseen"
    world.run("execute", expect=3)


def test_a_row_that_an_error_cut_short_does_not_look_busy(world):
    world.configure(budget__max_calls=0)

    code, text = at_a_terminal(world, "plan", "Add a feature")

    assert code == 6
    assert "✗ plan  stopped: waiting for the model" in text


def test_a_narrow_terminal_gets_live_rows_wrapped_prose_and_whole_commands(world):
    title = "A [bold]title[/bold] that runs on " + "and on " * 12 + "\x1b[2Jto its end"
    world.approved(ticket("T1", task("T1.1", create=["new.py"]), title=title))

    code, text = at_a_terminal(world, "execute", columns=60)

    assert code == 0
    assert "✓ T1  draft PR with 1 commit" in text
    assert "[bold]title[/bold]" in text
    assert f"`git log -p main..{world.branch()}`" in text
    prose = [line for line in text.splitlines() if "and on" in line]
    assert len(prose) > 1
    assert max(map(len, prose)) <= 60
