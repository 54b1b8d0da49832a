import json

from tests.support.replies import plan, task, ticket

GOOD = plan(ticket("T1", task("T1.1", create=["new.py"])))


def test_a_messy_plan_is_read_without_asking_again(world):
    text = json.dumps(GOOD).replace("Its summary.", "Match\n\\bid\\d+\\.csv").replace("]", ",]")
    world.model.will_say("plan", f"<think>{{</think>Here:\n```json\n{text}\n```\nEnjoy.")
    world.plan_id = world.run("plan", "Add it", "--json").json["plan"]["id"]
    assert world.state("plan.json")["summary"] == "Match\n\\bid\\d+\\.csv"
    assert world.model.calls == ["plan"]


def test_errors_go_back_to_the_model(world):
    paths = task("T1.1", create=["/abs/a.py", "b.py", "b.py"], modify=["src/calc.py"])
    world.model.will_say("plan", json.dumps(GOOD)[:-2], plan(ticket("T1", paths)), GOOD)
    world.run("plan", "Add it")
    _, second, third = world.model.prompts("plan")
    assert "its JSON never closes" in second
    assert "/abs/a.py is absolute" in third
    assert "lists b.py more than once" in third
    assert "src/calc.py, which does not exist (did you mean calc.py?)" in third
