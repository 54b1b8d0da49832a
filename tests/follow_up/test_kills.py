"""A run that is killed, and finished in another clone. tests/resume stays in one."""

import signal

import pytest

from tests.follow_up.people import Person, clone, executed, follow_up, our_replies
from tests.support import replies
from tests.support.tools import thorough


def kill_and_finish_elsewhere(world, after):
    """The other clone is kept out by the lease, until that is freed as the error advises."""
    world.run("follow-up", fault={"after": after, "signal": signal.SIGKILL}, expect=-signal.SIGKILL)
    other = clone(world, "other")
    lease = f"refs/plan-to-pr/{world.plan_id}/lease"
    assert lease in follow_up(other, expect=75)["next"]
    other.git("push", "origin", "--delete", lease)
    follow_up(other)
    return other


def test_a_restack_killed_after_its_push(world, stack, origin):
    Person(stack(2)).merges("T1", "squash")

    other = kill_and_finish_elsewhere(world, r" push .*:refs/heads/\S*/t2-")

    assert origin.subjects("T2") == ["Do T2.1"]
    record = other.state("execution.json")["tickets"]["T2"]
    assert record["base_commit"] == origin.git("rev-parse", "main")
    assert record["evidence"]["head"] == origin.head("T2")


@pytest.mark.parametrize(
    "after", [pytest.param("^PATCH .*/pulls/", marks=thorough), "^POST .*/comments"]
)
def test_a_comment_gets_one_commit_and_one_reply(world, github, origin, after):
    executed(world, 1)
    (pull,) = github.pulls()
    github.person_comments(pull.key, "writer", "Make it eleven")
    world.model.will_say("follow-up T1", replies.edit("one.py", "first = 1", "first = 11"))

    kill_and_finish_elsewhere(world, after)
    follow_up(world)

    assert origin.subjects("T1") == ["Do T1.1", "Address a review comment"]
    (reply,) = our_replies(pull)
    assert origin.head("T1")[:7] in reply
    assert world.model.calls.count("follow-up T1") == 1
