"""What every board has to do."""

import pytest

from plan_to_pr.core.errors import Transient, UsageError
from tests.services.client import BODY, Client, note, ticket, too_long
from tests.services.conftest import BOARDS, with_faults

TICKED = BODY.replace("[ ] **T1.1** First", "[x] **T1.1** First (abc1234)")
PULL_URL = "https://forge.invalid/pull/1"


def life(plan):
    tasks = (("T1.1 First", False), ("T1.2 Second", False))
    done = {"body": TICKED, "checklist": (("T1.1 First", True), tasks[1]), "pull_url": PULL_URL}
    return [
        ticket(plan, checklist=tasks),
        ticket(plan, checklist=tasks, state="in progress"),
        ticket(plan, state="in review", title="T1: Renamed", **done),
        ticket(plan, state="done", title="T1: Renamed", **done),
    ]


def until_done(step, *arguments):
    """As a person runs the command again after each exit 75."""
    for _ in range(20):
        try:
            return step(*arguments)
        except Transient:
            continue
    raise AssertionError("no progress")


def test_a_ticket_follows_its_work(board):
    client, known = Client(board, "board", labels=["bot"]), None
    assert client.adapter.check()
    for content in life("p"):
        known = client.publish(content, known)
        (record,) = board.tickets()
        assert (board.state_of(record), record.title) == (content.state, content.title)
    assert record.labels == ["bot"]
    assert "abc1234" in record.body
    assert record.body.count("T1.1") == 1
    assert client.adapter.read_ticket(known.link.url).link == known.link


@pytest.mark.parametrize(("name", "fault"), with_faults(BOARDS))
def test_a_fault_at_each_write_duplicates_nothing(start, name, fault):
    board = start(name)
    board.fail_each_write(fault)
    # With no retries, each failure ends the run, and only the saved intent reaches the next.
    client = Client(board, "board", labels=["bot"], retries=0 if fault == "502 after" else 20)
    known = None
    for content in life("p"):
        known = until_done(client.publish, content, known)
    for _ in range(2):
        until_done(client.comment, known.link, note())
    (record,) = board.tickets()
    assert len(board.broken) >= 7
    assert (board.state_of(record), record.title) == ("done", "T1: Renamed")
    assert record.labels == ["bot"]
    assert ["It failed." in comment.body for comment in record.comments] == [True]
    assert record.body.count("T1.1") == 1
    if board.provider == "trello":
        (tasks,) = board.checklists[record.key]
        assert [entry["state"] for entry in tasks["checkItems"]] == ["complete", "incomplete"]
        assert [attached["url"] for attached in board.attached[record.key]] == [PULL_URL]
        assert board.labels == ["bot"]


def test_a_closed_renamed_copied_ticket_on_a_later_page_is_found_and_left_so(board):
    first = Client(board, "board").publish(ticket())
    board.person_edits(first.link.key, title="Mine now", closed=True)
    board.person_files("A copy", board.tickets()[0].body)
    for number in range({"trello": 1001, "azure": 201}.get(board.provider, 3)):
        board.person_files(f"Other {number}", "")
    before = len(board.tickets())
    found = Client(board, "board").publish(ticket(state="in progress"))
    record, *others = board.tickets()
    assert (found.link, len(others) + 1) == (first.link, before)
    assert (record.title, record.closed) == ("Mine now", True)


def test_two_plans_each_have_their_own_t1(board):
    client = Client(board, "board")
    links = [client.publish(ticket(plan)).link.key for plan in ("plan-2", "plan", "plan-2")]
    assert links[0] == links[2] != links[1]


def test_what_people_wrote_survives_updates(board):
    client = Client(board, "board")
    known = client.publish(ticket())
    end = "</p><p>" if board.provider == "azure" else "\n"
    body = board.tickets()[0].body.replace("is for.", f"is for.{end}Ask Kim first")
    edited = f"Above\n\n{body}\n\nBelow".replace("\n", "\r\n")
    board.person_edits(known.link.key, title="My title", body=edited)
    for text in (TICKED, BODY.replace("is for", "is really for")):
        known = client.publish(ticket(body=text), known)
    (record,) = board.tickets()
    assert record.title == "My title"
    for text in ("Above", "Below", "Ask Kim first", "really", "T1.1", "What it"):
        assert record.body.count(text) == 1, record.body


def test_long_text_is_cut_to_fit_and_keeps_its_links(board):
    client = Client(board, "board")
    content = ticket(title="é" * 20_000, body=too_long(client) + BODY)
    client.publish(content)
    client.publish(content)
    (record,) = board.tickets()
    assert record.title.endswith("…")
    assert record.body.count("Cut to fit") == record.body.count("Plan: ") == 1


def test_a_comment_is_found_among_many(board):
    client = Client(board, "board")
    link = client.publish(ticket()).link
    for number in range(4 if board.provider == "gitea" else 60):
        board.person_comments(link.key, "writer", f"Remark {number}")
        if number == 2:
            client.comment(link, note())
    assert client.adapter.has_comment(link, note().marker)
    assert not client.adapter.has_comment(link, note("two").marker)


def test_a_dropped_ticket_closes_and_a_deleted_one_stays_deleted(board):
    client = Client(board, "board")
    known = client.publish(ticket(state="dropped"), client.publish(ticket()))
    assert board.tickets()[0].closed
    board.person_deletes(known.link.key)
    client.publish(ticket(state="done"), known)
    assert not board.tickets()
    assert "was not updated" in client.warnings[0]


def test_requests_are_the_open_labelled_tickets_of_people(board):
    client = Client(board, "board", labels=["plan me"])
    keys = [board.person_files(f"Wish {n}", "Do it", ["plan me"]) for n in range(5)]
    board.person_files("Unlabelled", "")
    board.person_edits(keys.pop(1), closed=True)
    client.publish(ticket())
    requests = client.adapter.labelled_tickets("plan me")
    assert [request.link.key for request in requests] == keys
    assert (requests[0].title, requests[0].body) == ("Wish 0", "Do it")
    assert client.adapter.read_ticket(f" {keys[0]} ") == requests[0]
    assert client.adapter.labelled_tickets("no such label") == []
    for bad in ("../1", "https://other.invalid/some/repo/issues/1", "99999999"):
        with pytest.raises(UsageError):
            client.adapter.read_ticket(bad)


def test_bad_access_names_the_variable_or_setting(board):
    wrong = "wrong" + "-token-123456"
    absent = {name: value for name, value in board.environment.items() if name != board.variable}
    for token in ("", wrong, f"{wrong}\nx"):
        with pytest.raises(UsageError) as caught:
            Client(board, "board", absent | {board.variable: token}).adapter.check()
        assert board.variable in caught.value.message
        assert wrong not in caught.value.message
    for repo in ("404" if "/" not in board.repo else "no/such", "../x"):
        with pytest.raises(UsageError) as caught:
            Client(board, "board", repo=repo).adapter.check()
        assert "board.repo" in caught.value.next_step
    assert not any(wrong in call.target for call in board.calls)
