from tests.support.replies import edit, task, ticket


def test_the_pairs_that_conflict_are_reported_once(world):
    world.approved(
        ticket("T1", task("T1.1", modify=["calc.py"])),
        ticket("T2", task("T2.1", modify=["calc.py"])),
        ticket("T3", task("T3.1", create=["c.py"], uses=["calc.py"]), depends_on="T1"),
    )
    world.model.will_say("code T1.1", edit("calc.py", "    return a + b", "    return b + a"))
    world.model.will_say("code T2.1", edit("calc.py", "    return a + b", "    return 0 + a + b"))

    world.run("execute", "--ticket", "T1,T3")
    assert world.report()["merge_check"] == {"result": "clean", "conflicts": []}

    assert "T1 and T2 conflict in calc.py" in world.run("execute").text
    conflicts = world.report()["merge_check"]["conflicts"]
    assert conflicts == [{"tickets": ["T1", "T2"], "paths": ["calc.py"]}]
    assert world.git("status", "--porcelain") == ""
