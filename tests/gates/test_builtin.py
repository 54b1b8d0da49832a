"""The harness, on the gates that ship with the package."""

from plan_to_pr.gates.registry import builtin_registry


def test_the_registry_is_true_and_every_gate_is_seen_biting(world):
    report = world.run("gates", "check", "--builtin", "--json").json

    assert report["gates"] == list(builtin_registry().gates)
    assert report["findings"] == report["never_seen_biting"] == []


def test_every_case_is_green_and_no_mutant_survives_undeclared(world):
    assert ", 0 red" in world.run("gates", "test", "--builtin", "push-guard").out
    report = world.run("gates", "mutate", "--builtin", "--json").json

    assert report["red_cases"] == []
    assert report["killed"] > 200 and report["unchecked"] == {}
    assert [entry for entry in report["declarations"] if entry["state"] == "stale"] == []
