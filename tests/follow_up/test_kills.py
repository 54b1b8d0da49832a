"""A run killed around each outside write, and finished in the same clone or in another."""

import re
import shutil
import signal

import pytest

from tests.follow_up.people import Person, clone, executed, follow_up, our_replies, thorough
from tests.resume.sweep import steps_of
from tests.support import replies

FIX = replies.edit("one.py", "first = 1", "first = 11")


def after_the_dead_runner(world):
    """Another clone is kept out by the lease, until that is freed as the error advises."""
    other = clone(world, "other")
    lease = f"refs/plan-to-pr/{world.plan_id}/lease"
    assert lease in follow_up(other, expect=75)["next"]
    other.git("push", "origin", "--delete", lease)
    return other


@thorough
def test_a_restack_killed_around_its_push(world, pushing, origin):
    Person(executed(world, 2)).merges("T1", "squash")
    saved, log = world.folder.with_suffix(".saved"), world.folder.with_suffix(".steps")
    shutil.copytree(world.folder, saved, symlinks=True)
    follow_up(world, steps=log)
    moves = re.compile(r"--force-with-lease=\S*/t2-|update-ref refs/heads/\S*/t2-")
    push, move = (n for n, step in enumerate(steps_of(log), start=1) if moves.search(step))

    for number, elsewhere in ((push, False), (move, True), (move + 1, False)):
        shutil.rmtree(world.folder)
        shutil.copytree(saved, world.folder, symlinks=True)
        world.run("follow-up", steps=log, kill_at=number, expect=-signal.SIGKILL)

        finisher = after_the_dead_runner(world) if elsewhere else world
        follow_up(finisher)

        assert origin.subjects("T2") == ["Do T2.1"]
        record = finisher.state("execution.json")["tickets"]["T2"]
        assert record["base_commit"] == origin.git("rev-parse", "main")
        assert record["evidence"]["head"] == origin.head("T2")


@pytest.mark.parametrize("killed_at", [pytest.param("/pulls/", marks=thorough), "/comments"])
def test_a_comment_gets_one_commit_and_one_reply(world, github, origin, killed_at):
    """Killed once the commit is pushed, or once the reply is in and its answer is not."""

    def kill(call):
        if call.writes and killed_at in call.path:
            running.kill()
            return "answer lost"
        return None

    executed(world, 1)
    (pull,) = github.pulls()
    github.person_comments(pull.key, "writer", "Make it eleven")
    world.model.will_say("follow-up T1", FIX)
    github.sabotage = kill
    with world.start("follow-up") as running:
        assert running.wait() == -signal.SIGKILL
    github.sabotage = lambda call: None

    follow_up(after_the_dead_runner(world))
    follow_up(world)

    assert origin.subjects("T1") == ["Do T1.1", "Address a review comment"]
    (reply,) = our_replies(pull)
    assert origin.head("T1")[:7] in reply
    assert world.model.calls.count("follow-up T1") == 1
