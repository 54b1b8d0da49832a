"""Rate limits, redirects and odd answers, and the checks on the fakes themselves."""

import time

import pytest

from plan_to_pr.core.errors import Transient, UsageError
from plan_to_pr.core.service_config import ForgeConfig
from plan_to_pr.core.services import RateLimited
from tests.services.client import Client, ticket
from tests.services.installed import require_openapi
from tests.services.openapi import problems
from tests.services.server import Call, Reply


@pytest.mark.parametrize("name", ["github", "gitlab", "azure", "trello", "clickup"])
def test_a_client_sends_once_and_reports_how_long_to_wait(start, name):
    service = start(name)
    adapter = Client(service, "board").adapter
    adapter.check()
    for reply, kind, wait in (
        (Reply(429, {}, {"Retry-After": "7"}), RateLimited, 7),
        (
            Reply(403, {"message": "A secondary rate limit"}),
            RateLimited,
            10 if name == "trello" else 60,
        ),
        (Reply(502, b""), Transient, None),
        (Reply(200, b'{"cut'), Transient, None),
    ):
        service.calls.clear()
        service.sabotage = lambda call, reply=reply: reply
        with pytest.raises(kind) as caught:
            adapter.create_ticket(ticket())
        assert (caught.value.wait_seconds, len(service.calls)) == (wait, 1)


@pytest.mark.parametrize("name", ["github", "gitlab", "azure", "trello", "clickup"])
def test_a_redirect_or_a_web_page_is_a_setting_to_mend(start, name):
    service, elsewhere = start(name), start("clickup")
    redirect = Reply(307, b"", {"Location": f"{elsewhere.url}/moved"})
    for reply in (redirect, Reply(200, b"<html>Welcome</html>")):
        service.sabotage = lambda call, reply=reply: reply
        with pytest.raises(UsageError) as caught:
            Client(service, "board").adapter.check()
        assert "board.url" in caught.value.next_step
    assert elsewhere.calls == []


@pytest.mark.parametrize(
    ("path", "reply", "named"),
    [("/issues", Reply(403, {}), "GITHUB_TOKEN"), ("", Reply(200, []), "board.url")],
)
def test_hidden_issues_or_another_api_fail_the_check(github, path, reply, named):
    github.sabotage = lambda call: reply if call.path.endswith(path) else None
    with pytest.raises(UsageError) as caught:
        Client(github, "board").adapter.check()
    assert named in caught.value.next_step


@pytest.mark.parametrize("name", ["github", "gitlab", "azure", "trello", "clickup"])
def test_a_board_that_can_only_be_read_fails_the_check(start, name):
    board = start(name)
    board.can_push = False
    with pytest.raises(UsageError, match=board.variable):
        Client(board, "board").adapter.check()
    assert not any(call.writes for call in board.calls)
    if name in ("github", "gitlab"):
        no_labels = dict.fromkeys(("in_progress", "in_review", "failed"), "")
        assert Client(board, "board", states=no_labels).adapter.check()


@pytest.mark.parametrize(
    ("name", "path", "reply"),
    [
        ("github", "/app", Reply(200, {"private": True}, {"X-OAuth-Scopes": "public_repo, gist"})),
        ("gitlab", "/self", Reply(200, {"scopes": ["read_api"]})),
    ],
)
def test_a_token_whose_scopes_only_read_fails_the_check(start, name, path, reply):
    service = start(name)
    service.sabotage = lambda call: reply if call.path.endswith(path) else None
    for kind in ("board", "forge"):
        with pytest.raises(UsageError, match="but not write"):
            Client(service, kind).adapter.check()


def test_a_reader_on_gitea_is_warned(start):
    gitea = start("gitea")
    client = Client(gitea, "board", {"GITEA_TOKEN": gitea.gitea.tokens["reader"]})
    client.adapter.check()
    assert "but not label" in client.warnings[0]


def test_a_spent_limit_is_waited_out_without_using_up_retries(github, monkeypatch):
    monkeypatch.setattr("plan_to_pr.pipeline.publish.patience.pause", lambda seconds: None)
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    limited = Reply(403, {}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1900"})
    github.sabotage = lambda call: limited if len(github.calls) == 2 else None
    client = Client(github, "board", retries=0)
    client.publish(ticket())
    assert (client.waits, len(github.tickets())) == ([901], 1)


def test_state_names_are_settings(start, github):
    Client(github, "board", states={"to_do": "triage"}).publish(ticket())
    assert github.tickets()[0].labels == ["triage"]
    trello = start("trello")
    Client(trello, "board", states={"to_do": "ideas"}).publish(ticket())
    assert trello.tickets()[0].column == "Ideas"
    with pytest.raises(UsageError) as caught:
        Client(trello, "board", states={"in_review": "QA"}).adapter.check()
    assert "board.states.in_review to one of: Ideas" in caught.value.next_step


@pytest.mark.parametrize("template", ["{slug}", "{ticket}", "{key}..x", "-{key}", "{key}{x}"])
def test_a_branch_template_has_to_give_one_valid_name_a_ticket(template):
    with pytest.raises(ValueError, match=r"must|may hold"):
        ForgeConfig(branch=template)


@pytest.mark.parametrize(
    ("target", "body", "answer", "problem"),
    [
        ("/issues", b'{"body": "x"}', {}, "'title' is a required property"),
        ("/issues", b'{"title": "x", "draft": true}', {}, "undeclared: ['draft']"),
        ("/issues?limit=1", b'{"title": "x"}', {}, "undeclared parameter limit"),
        ("/issues", b'{"title": "x"}', {"number": "1"}, "not of type 'integer'"),
        ("/tickets", b"", {}, "no such operation"),
    ],
)
def test_the_openapi_check_bites(target, body, answer, problem):
    require_openapi()
    (found,) = problems(Call("POST", f"/repos/a/b{target}", {}, body), Reply(201, answer))
    assert problem in found
