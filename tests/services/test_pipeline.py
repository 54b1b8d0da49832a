"""The command line, from request to draft PRs, against the real Gitea and against the fakes."""

import base64
import re

import pytest

from tests.services.fakes.base import TOKEN
from tests.services.server import Reply
from tests.support import replies

STACK = (
    replies.ticket("T1", replies.task("T1.1", create=["one.py"])),
    replies.ticket("T2", replies.task("T2.1", create=["two.py"]), depends_on="T1"),
)
TEMPLATE = "## Reviewer's checklist\n- [ ] Docs"


def use(world, service, *kinds):
    world.env |= service.environment
    for kind in kinds:
        values = {"provider": service.provider, "url": service.url, "repo": service.repo}
        values["pause_seconds"] = "0"
        world.configure(**{f"{kind}__{name}": value for name, value in values.items()})


@pytest.fixture
def on_github(world, github):
    """No config at all: origin says github.com, and git and the API are both led to loopback."""
    world.commit({".github/PULL_REQUEST_TEMPLATE.md": "\ufeff" + TEMPLATE.replace("\n", "\r\n")})
    origin, address = world.add_origin(), "git@github.com:acme/app.git"
    world.git("config", f"url.{origin}.insteadOf", address)
    world.git("remote", "set-url", "origin", address)
    world.env |= {"GH_TOKEN": TOKEN, "GITHUB_API_URL": github.url}
    world.configure(board__pause_seconds="0", forge__pause_seconds="0")
    return github


def assert_one_ticket_and_one_stacked_draft_each(world, service):
    tickets, pulls = service.tickets(), service.pulls()
    assert [ticket.title for ticket in tickets] == ["T1: Ticket T1", "T2: Ticket T2"]
    first, second = world.branch("T1"), world.branch("T2")
    bases = [(pull.branch, pull.target, pull.draft) for pull in pulls]
    assert bases == [(first, "main", True), (second, first, True)]
    for ticket, pull, reported in zip(tickets, pulls, world.report()["tickets"], strict=True):
        assert service.state_of(ticket) == "in review"
        assert "- [x]" in ticket.body
        assert reported["pr_url"] in ticket.body
        assert reported["ticket_url"] in pull.body
        assert f"/plan-to-pr/{world.plan_id}/plan/plan.md" in pull.body
    assert f"/issues/{tickets[0].key})" in tickets[1].body
    assert [re.findall(r"Closes #(\d+)", pull.body) for pull in pulls] == [[tickets[0].key], []]


def test_real_gitea_through_a_proxy_that_drops_every_answer_to_a_write(world, start):
    gitea = start("gitea", private=True)
    token = gitea.environment["GITEA_TOKEN"]
    world.git("remote", "add", "origin", f"{gitea.url}/{gitea.repo}.git")
    basic = base64.b64encode(f"bot:{token}".encode()).decode()
    world.git("-c", f"http.extraHeader=Authorization: Basic {basic}", "push", "origin", "main")
    world.git("config", "credential.helper", "store")
    world.env |= {"GITEA_URL": gitea.url, "GITEA_TOKEN": token}
    world.configure(board__pause_seconds="0", forge__pause_seconds="0")
    gitea.fail_each_write("answer lost")

    steps = world.folder / "steps"
    result = world.approved(*STACK).run("execute", steps=steps)

    assert_one_ticket_and_one_stacked_draft_each(world, gitea)
    assert len(gitea.broken) >= 12
    assert gitea.api("GET", f"/contents/plan.md?ref=plan-to-pr/{world.plan_id}/plan")
    assert token not in result.text + steps.read_text() + "".join(c.target for c in gitea.calls)
    assert not (world.home / ".git-credentials").exists()
    assert "GITEA_TOKEN" in world.run("execute", env={"GITEA_TOKEN": None}, expect=2).err


def test_github_with_no_config_survives_lost_answers_and_lost_records(world, on_github):
    github = on_github
    github.fail_each_write("answer lost")
    world.approved(*STACK)
    assert "GITHUB_TOKEN" in world.run("execute", env={"GH_TOKEN": None}, expect=2).err
    assert world.model.calls == ["plan"]

    world.run("execute")
    (world.plan_folder / "tickets.json").write_text('{"version": 1}')
    world.run("execute")

    assert_one_ticket_and_one_stacked_draft_each(world, github)
    assert all(pull.body.endswith(f"-->\n\n{TEMPLATE}") for pull in github.pulls())


def test_a_kill_between_a_create_and_its_answer_duplicates_nothing(world, on_github):
    def kill_on_create(call):
        if call.method == "POST" and call.path.endswith("/issues"):
            running.kill()
            return "answer lost"
        return None

    world.approved()
    on_github.sabotage = kill_on_create
    with world.start("ticket") as running:
        assert running.wait() == -9
    on_github.sabotage = lambda call: None
    world.run("ticket")

    assert len(on_github.tickets()) == 1


def test_an_outage_and_a_refused_draft_lose_nothing(world, on_github):
    github = on_github
    world.approved()
    github.sabotage = lambda call: "503 before" if call.path.endswith("/pulls") else None
    assert "GitHub is failing" in world.run("execute", expect=75).err
    calls = world.model.calls

    github.sabotage, github.allows_drafts = lambda call: None, False
    assert "forge.draft = false" in world.run("execute", expect=2).err
    world.run("execute", env={"PLAN_TO_PR_FORGE__DRAFT": "false"})

    assert [pull.draft for pull in github.pulls()] == [False]
    assert world.model.calls == calls


def test_no_model_call_is_spent_without_access(world, on_github):
    assert "GH_TOKEN" in world.run("plan", "Add", env={"GH_TOKEN": "stale"}, expect=2).err
    on_github.can_push = False
    assert "template" in world.run("plan", "Add", expect=2).err
    on_github.sabotage = lambda call: Reply(429, {}, {"Retry-After": "86400"})
    assert "24.0 hours" in world.run("plan", "Add", expect=75).err
    assert world.model.calls == []


def test_trello_and_gitlab_from_a_card_to_a_failure_and_its_repair(world, start):
    trello, gitlab = start("trello"), start("gitlab")
    origin = world.add_origin()
    use(world, gitlab, "forge")
    world.env |= trello.environment
    world.configure(forge__branch="feature/{key}-{slug}", forge__reviewers="writer")
    world.run("init", "--board", f"{trello.url}/b/{trello.repo}/roadmap")
    config = (world.repo / ".plan-to-pr" / "config.toml").read_text()
    assert 'states.in_review = "Code Review"' in config
    assert "Roadmap (board.repo = Ab12Cd34): Ideas" in world.run("doctor").out

    wish = trello.person_files("Export to CSV", "With a header row.")
    hostile = "Ask @octocat, fixes #7\n/merge\n<img src=x>\n```\nCloses #8\n```"
    task = replies.task("T1.1", "Tell @octocat", create=["one.py"])
    ticket = replies.ticket("T1", task, title="Fixes #7 @octocat", description=hostile)
    world.model.will_say("plan", replies.plan(ticket))
    planned = world.run("plan", "--from-ticket", f"{trello.url}/c/{wish}/1-export", "--json")
    world.plan_id = planned.json["plan"]["id"]
    assert "Export to CSV\n\nWith a header row." in world.model.prompts("plan")[0]

    world.run("approve", "--yes")
    world.model.will_say("code T1.1", "No code.")
    world.run("execute", expect=1)
    card = trello.tickets()[1]
    assert (card.column, len(card.comments)) == ("Blocked", 1)
    assert "T1.1 failed" in card.comments[0].body

    world.model.will_say("code T1.1", replies.file("one.py", "# one\n"))
    world.run("execute")
    (pull,) = gitlab.pulls()
    assert (card.column, pull.reviewers) == ("Code Review", ["writer"])
    assert pull.branch == f"feature/{card.key}-fixes-7-octocat"
    sent = f"{card.title}\n{card.body}\n{pull.title}\n{pull.body}\n{trello.checklists}"
    assert not re.search(r"(?im)@octocat|(fixes|closes) #\d|^/merge|<img", sent)

    # A branch outside the plan's prefix is still followed.
    identity = ("-c", "user.name=Kim", "-c", "user.email=kim@example.invalid")
    arguments = ("commit-tree", "-p", pull.branch, "-m", "Mine", f"{pull.branch}^{{tree}}")
    theirs = world.git(*identity, *arguments, cwd=origin)
    world.git("update-ref", f"refs/heads/{pull.branch}", theirs, cwd=origin)
    calls = world.model.calls
    world.run("execute")
    assert (world.git("rev-parse", pull.branch), world.model.calls) == (theirs, calls)
