"""Whatever a service answers, an adapter gives a usable result or one of our errors."""

import json
import random

import pydantic_core
import pytest
import requests

from plan_to_pr.core.errors import PlanToPrError, Transient
from plan_to_pr.core.records import Link
from plan_to_pr.core.services import Changed, Surveys
from tests.services.client import Client, note, pull, ticket
from tests.services.conftest import BOARDS, FORGES
from tests.services.server import Reply

ODD = (None, "", "text", "\ud83d", 0, -1.5, True, [], [None], [[]], {}, {"id": {}})
TRIES_FOR_EACH_ANSWER = 10
EVERYTHING = Changed(first=True, title=True, state=True)


def board_operations(service, board):
    link = board.create_ticket(ticket())
    service.person_files("Wish", "Do it", ["plan me"])
    done = ticket(state="done", checklist=(("T1.1 First", True),), pull_url="https://a.invalid/1")
    yield lambda board: board.create_ticket(ticket("other"))
    yield lambda board: board.find_ticket(ticket())
    yield lambda board: board.labelled_tickets("plan me")
    yield lambda board: board.read_ticket(link.key)
    yield lambda board: board.add_comment(link, note())
    yield lambda board: board.has_comment(link, note().marker)
    yield lambda board: board.update_ticket(link, done, EVERYTHING)
    yield lambda board: isinstance(board, Surveys) and board.survey()


def forge_operations(service, forge):
    service.person_pushes("work/t1")
    yield lambda forge: forge.create_pull(pull())
    link = forge.find_pull(pull())
    service.person_comments(link.key, "writer", "Points", line=2)
    service.ci_fails(link.key, "AssertionError")
    yield lambda forge: forge.find_pull(pull())
    yield lambda forge: forge.update_pull(link, pull(), EVERYTHING)
    yield lambda forge: forge.pull_status(link)
    yield lambda forge: forge.reply(link, None, note())
    yield lambda forge: forge.review_comments(link)
    yield lambda forge: forge.failed_checks(link)


def spoilt(answer, chance):
    """One part of it is gone or of another type, or else all of it is a page."""
    try:
        holder = [json.loads(answer.content)]
    except ValueError:
        return answer
    places = [(holder, 0)]
    for parent, key in places:
        if isinstance(part := parent[key], dict | list):
            places += [(part, k) for k in (part if isinstance(part, dict) else range(len(part)))]
    parent, key = chance.choice(places[: chance.choice((1, 20, None, None))])
    parent[key] = chance.choice(ODD)
    if isinstance(parent, dict) and chance.random() < 0.3:
        del parent[key]
    raw = json.dumps(holder[0]).encode() if chance.random() < 0.95 else b"<html>Welcome</html>"
    return response(answer.status_code, raw, answer.headers)


def response(status, raw, headers=()):
    made = requests.Response()
    made.status_code, made._content = status, raw
    made.headers.update(headers)
    return made


def answers_to(operation, client):
    answers, send = [], requests.Session.request

    def recording(session, method, url, **options):
        answer = send(session, method, url, **options)
        # Not the proxy's own requests to Gitea.
        answers.extend([answer] * url.startswith(client.setup.server + "/"))
        return answer

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(requests.Session, "request", recording)
        operation(client.new_adapter())
    return answers


def outcome(operation, client, answers):
    """Played back in memory, which is what makes thousands of tries quick."""
    waiting = (response(a.status_code, a.content, a.headers) for a in answers)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            requests.Session, "request", lambda *_, **__: next(waiting, response(404, b""))
        )
        try:
            # As the pipeline would store it: wrong types and half an emoji both fail here.
            pydantic_core.to_json(result := operation(client.new_adapter()))
        except PlanToPrError as error:
            assert error.next_step
            return "error"
    for part in result if isinstance(result, list) else [result]:
        for name, kind in getattr(part, "__annotations__", {}).items():
            assert kind is not str or isinstance(getattr(part, name), str), part
    return "result"


@pytest.mark.parametrize(
    ("kind", "name"), [*(("board", n) for n in BOARDS), *(("forge", n) for n in FORGES)]
)
def test_no_answer_crashes_an_adapter(start, kind, name):
    service, chance, seen = start(name, with_commit=kind == "forge"), random.Random(0), set()
    people = {"reviewers": ["writer"]} if kind == "forge" else {}
    client = Client(service, kind, labels=["bot"], **people)
    operations = {"board": board_operations, "forge": forge_operations}[kind]
    for steps in ([lambda adapter: adapter.check()], operations(service, client.adapter)):
        for operation in steps:
            answers = answers_to(operation, client)
            for place in [*range(len(answers))] * TRIES_FOR_EACH_ANSWER:
                changed = [*answers[:place], spoilt(answers[place], chance), *answers[place + 1 :]]
                seen.add(outcome(operation, client, changed))
    assert seen == {"result", "error"}


@pytest.mark.parametrize("name", [name for name in BOARDS if name != "gitea"])
@pytest.mark.parametrize("odd", [{}, None])
def test_an_odd_answer_to_a_create_or_a_search_duplicates_nothing(start, name, odd):
    board = start(name)
    client = Client(board, "board")
    client.adapter.check()

    def spoil_the_create_and_the_next_look(call):
        if board.tickets():
            board.sabotage = lambda call: None
        elif not (call.writes and board.handle(call)):
            return None
        return Reply(200, odd)

    board.sabotage = spoil_the_create_and_the_next_look
    assert [client.publish(ticket()).link.key] == [record.key for record in board.tickets()]
    assert len(client.waits) >= 2


def test_a_list_that_never_ends_is_an_outage(github):
    github.sabotage = lambda call: Reply(200, [{"body": "x"}], {"Link": '<a>; rel="next"'})
    link = Link(key="1", url="")
    with pytest.raises(Transient, match="same page twice"):
        Client(github, "board").adapter.has_comment(link, "marker")


def test_an_odd_answer_exits_75_or_at_the_start_2(world, github):
    world.env |= github.environment
    world.configure(board__provider="github", board__url=github.url, board__repo=github.repo)
    world.configure(board__pause_seconds=0)
    github.sabotage = lambda call: Reply(200, [{}] if call.path.endswith("/issues") else odd)
    odd = []
    assert "board.url" in world.run("plan", "Add", expect=2).err
    odd = {}
    assert "KeyError('number')" in world.run("plan", "--from-ticket", "1", expect=75).err
