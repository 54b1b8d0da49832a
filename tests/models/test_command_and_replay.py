import json

import pytest

from tests.models.shared import PLAN, make_plan
from tests.support.world import World


def test_the_program_runs_in_an_empty_folder_and_is_told_its_step(world):
    seen = world.folder / "seen"
    program = world.folder / "my model"
    program.write_text(
        '#!/bin/sh\necho "$PLAN_TO_PR_STAGE|${PLAN_TO_PR_TICKET-unset}|${PLAN_TO_PR_TASK-unset}'
        f'|$(ls -A)|$MY_MODEL_KEY" >> {seen}\nexec {world.model.program}\n'
    )
    program.chmod(0o755)
    world.configure(model__command=f"'{program}' --flag")
    world.env |= {"PLAN_TO_PR_TASK": "stale", "MY_MODEL_KEY": "mine"}

    spend = world.approved().run("execute", "--json").json["plan"]["spend"]

    steps = ["plan|unset|unset", "discover|T1|unset", "code|T1|T1.1"]
    assert seen.read_text().splitlines() == [f"{step}||mine" for step in steps]
    assert (spend["calls"], spend["unpriced_calls"], spend["tokens_estimated"]) == (3, 3, True)


@pytest.mark.parametrize(
    ("hook", "code", "words"),
    [
        ('echo "bad login $MY_MODEL_KEY" >&2; exit 3', 1, "exited with 3: bad login [REDACTED]"),
        ("exit 75", 75, "it printed no error"),
        ("sleep 60", 75, "did not answer in 0.2 s"),
    ],
)
def test_a_failing_program_is_reported_and_its_output_is_not_used(world, hook, code, words):
    world.model.will_say("plan", PLAN)
    world.model.before_answering("plan", hook)
    world.env["MY_MODEL_KEY"] = "mine-" + "0123456789"
    if "sleep" in hook:
        world.configure(model__timeout_seconds=0.2)

    assert words in make_plan(world, expect=code).json["error"]
    assert not (world.plan_folder / "plan.json").exists()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"model__command": "./no-such-model"}, "not an executable program"),
        ({"model__command": None}, "model.command is not set"),
        ({"model__provider": "replay"}, "model.replay_file"),
        ({"model__provider": "gemeni"}, "Did you mean gemini?"),
    ],
)
def test_a_provider_that_cannot_start_leaves_no_plan(world, settings, words):
    world.configure(**settings)

    assert words in world.run("plan", "Add a feature", expect=2).err
    assert not list(world.repo.glob(".plan-to-pr/plans/*/"))


def test_one_runs_journal_replays_to_the_same_tree_even_with_a_torn_end(world, launcher):
    world.approved().run("execute")
    other = World(world.folder / "other", launcher).create()
    recording = (world.plan_folder / "calls.jsonl").read_text()
    other.write({"calls.jsonl": "\ufeff" + recording.replace("\n", "\r\n") + '{"version": 1, "nu'})
    other.configure(model__provider="replay", model__replay_file="calls.jsonl")

    make_plan(other)
    other.run("approve", "--yes")
    other.run("execute")

    trees = {w.git("rev-parse", f"{w.branch()}^{{tree}}") for w in (world, other)}
    assert len(trees) == 1
    assert other.model.calls == []


@pytest.mark.parametrize(
    ("ending", "code", "words"), [("", 1, "no reply for plan"), ("{oops\n", 2, "line 2")]
)
def test_a_recording_that_lacks_the_reply_or_is_damaged_says_so(world, ending, code, words):
    line = json.dumps({"key": {"stage": "revise"}, "reply": ""})
    world.write({"calls.jsonl": f"{line}\n{ending}"})
    world.configure(model__provider="replay", model__replay_file="calls.jsonl")

    assert words in world.run("plan", "Add a feature", expect=code).err
