"""What every forge has to do."""

import pytest

from tests.services.client import BODY, Client, note, pull, too_long
from tests.services.conftest import FORGES, service_named, with_faults


def opened(forge, branch="work/t1", **settings):
    forge.person_pushes(branch)
    client = Client(forge, "forge", **settings)
    return client, client.publish(pull(branch))


@pytest.fixture(scope="module", params=FORGES)
def standing(request):
    """One open PR for several tests, since each costs the real Gitea seconds."""
    with service_named(request, request.param, with_commit=True) as forge:
        yield forge, *opened(forge)


@pytest.mark.parametrize(("name", "fault"), with_faults(FORGES))
def test_a_fault_at_each_write_leaves_one_complete_draft(start, name, fault):
    forge = start(name, with_commit=True)
    forge.fail_each_write(fault)
    client, known = opened(forge, labels=["bot"], reviewers=["@writer", "nobody-here"])
    client.publish(pull(title="Add more", body=BODY + "\nMore."), known)
    adapter, link, reply = client.adapter, known.link, note()
    client.publisher.once(
        "T1",
        reply.marker,
        lambda: any(comment.marker == reply.marker for comment in adapter.review_comments(link)),
        lambda: adapter.reply(link, None, reply) or True,
    )
    (record,) = forge.pulls()
    assert len(forge.broken) >= 5
    assert (record.branch, record.target, record.draft) == ("work/t1", "main", True)
    assert (record.labels, record.reviewers, len(record.comments)) == (["bot"], ["writer"], 1)
    assert record.title.endswith("Add more")
    assert "More." in record.body
    assert "nobody-here" in client.warnings[0]


def test_a_pull_is_found_in_any_state_with_any_target(forge):
    client, first = opened(forge)
    assert client.adapter.check()
    others = [opened(forge, f"work/t1-{number}", draft=False)[1] for number in range(2)]
    assert client.adapter.pull_status(first.link).draft
    assert not client.adapter.pull_status(others[0].link).draft
    client.adapter.retarget(first.link, "work/t1-0")
    status = client.adapter.pull_status(first.link)
    assert (status.state, status.target, len(status.head)) == ("open", "work/t1-0", 40)
    forge.person_edits(first.link.key, title="Mine", body="Rewritten", closed=True)
    forge.person_merges(others[1].link.key)
    assert client.publish(pull()).link == first.link
    assert client.publish(pull("work/t1-1")).link == others[1].link
    states = [client.adapter.pull_status(known.link).state for known in (first, *others)]
    assert states == ["closed", "open", "merged"]
    assert len(forge.pulls()) == 3


def test_a_refused_second_pull_adopts_the_first(standing):
    _, client, first = standing
    looks = iter([lambda content: None, client.adapter.find_pull])
    find, create = (lambda: next(looks)(pull())), (lambda: client.adapter.create_pull(pull()))
    assert client.publisher.once("T1", pull().marker, find, create) == first.link


def test_peoples_text_survives_an_update_that_has_to_be_cut(standing):
    forge, client, known = standing
    forge.person_edits(known.link.key, body=f"Above\n\n{forge.pulls()[0].body}\n\n" + "Below " * 99)
    client.publish(pull(body="```\n" + too_long(client) + "```\n\n" + BODY), known)
    body = forge.pulls()[0].body
    counts = [body.count(text) for text in ("Above", "Below", "Cut to fit", "```", "Plan: ")]
    assert counts == [1, 99, 1, 2, 1]


def test_reviews_say_who_can_write_and_replies_join_their_thread(standing):
    forge, client, known = standing
    adapter, link = client.adapter, known.link
    for person in ("writer", "reader", "stranger"):
        forge.person_comments(link.key, person, f"{person} says")
        forge.person_comments(link.key, person, f"{person} points", line=2)
    said = {comment.body: comment for comment in adapter.review_comments(link)}
    assert len({comment.id for comment in said.values()}) == 6
    assert {body for body in said if said[body].can_write} == {"writer says", "writer points"}
    pointed = said["writer points"]
    assert (pointed.author, pointed.path, pointed.line) == ("writer", "calc.py", 2)
    adapter.reply(link, pointed.thread, note(body="Done."))
    (ours,) = (comment for comment in adapter.review_comments(link) if comment.marker)
    assert (ours.marker, ours.thread) == (note().marker, pointed.thread)
    assert "Done." in ours.body


def test_failed_checks_come_with_the_end_of_their_log(standing):
    forge, client, known = standing
    assert client.adapter.failed_checks(known.link) == []
    forge.ci_fails(known.link.key, "noise\n" * 50_000 + "AssertionError")
    (check,) = client.adapter.failed_checks(known.link)
    assert "tests" in check.name
    assert check.log.endswith("AssertionError")
    assert len(check.log) <= 200_000


@pytest.mark.parametrize("name", ["github", "gitlab", "azure"])
def test_a_forks_branch_of_the_same_name_is_not_ours(start, name):
    forge = start(name)
    theirs = forge.add("Theirs", "", branch="work/t1", target="main", fork=True)
    assert opened(forge)[1].link.key != theirs.key
