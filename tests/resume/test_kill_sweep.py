"""SIGKILL, then the same command again: at the moments named; with SWEEP, in every state."""

import itertools
import json

import pytest

from tests.follow_up.people import TICKETS, Origin, Person, host, our_replies, script_the_stack
from tests.resume.outcome import stored_calls
from tests.services.server import Reply, Server
from tests.support.replies import edit, file, plan, task, ticket

FIRST = ticket("T1", task("T1.1", create=["a.py"]), task("T1.2", create=["b.py"]))
STACKED = ticket("T2", task("T2.1", create=["c.py"]), depends_on="T1")
REPLY_STORED = r"^write .*/calls\.jsonl"
SERVICE_WRITE = "^(POST|PUT|PATCH) "
# For a scenario whose other steps are those of one that is swept whole.
OUTSIDE = f"{SERVICE_WRITE}| push |{REPLY_STORED}"
CHECK = "grep -q BROKEN"


def pushed(branch):
    return rf" push .*:refs/heads/\S*/{branch}"


def saved(name):
    return rf"^os\.rename .*/\.{name}\."


def test_from_request_to_pull_requests_on_one_machine(world, sweep):
    world.configure(checks__test=f"! {CHECK} *.py")
    world.model.will_say("plan", plan(FIRST))
    world.model.will_say("revise", plan(FIRST, STACKED))
    for name, path, text in (("T1.1", "a", "a"), ("T1.2", "b", "BROKEN"), ("T2.1", "c", "c")):
        world.model.will_say(f"code {name}", file(f"{path}.py", f"# {text}\n"))
    world.model.will_say("repair T1.2", file("b.py", "# mended\n"))

    sweep("plan", "plan", "Add a feature", after=[REPLY_STORED, saved("plan.json")])
    sweep("revise", "revise", "Add a second ticket", after=[saved("plan.json")])
    assert world.state("plan.json")["feedback"] == ["Add a second ticket"]
    sweep("approve", "approve", "--yes", after=[saved("approval.json")])
    sweep("ticket", "ticket", after=[saved("T1.md")])
    sweep("execute, with a repair", "execute", after=["worktree add .*-t1", CHECK, saved("T2.md")])

    assert world.committed_tasks("T2") == ["T1.1", "T1.2", "T2.1"]
    assert world.read("b.py", "T2") == b"# mended\n"
    assert set(stored_calls(world).values()) == {1}
    assert len(list(world.plan_folder.glob("*/T?.md"))) == 4


def test_a_pull_request_on_github_is_opened_and_answered(world, sweep, start):
    github, origin = sweep.watch(host(world, start("github"))), Origin(world)
    world.approved(TICKETS[0])
    script_the_stack(world)

    sweep("execute on GitHub", "execute", after=["^POST .*/issues$", "^POST .*/pulls$"])
    (_,), (pull,) = github.tickets(), github.pulls()

    github.person_comments(pull.key, "writer", "Make it eleven")
    world.model.will_say("follow-up T1", edit("one.py", "first = 1", "first = 11"))
    sweep("follow-up: a comment", "follow-up", after=[pushed("t1-"), "^POST .*/comments$"])

    def fails_only_on_this_commit(call, red=origin.head("T1")):  # noqa: B008
        if "/commits/" in call.target:
            github.ci_fails(pull.key, "FAILED calc.py::test_sum" if red in call.target else None)

    github.sabotage = fails_only_on_this_commit
    world.model.will_say("follow-up T1", file("mended.py", "mended = 1\n"))
    # The last answer about checks is ours, and no part of what the run has left.
    sweep.also_require = lambda: github.ci_fails(pull.key, None)
    sweep("follow-up: red CI", "follow-up", after=[REPLY_STORED], only=OUTSIDE)

    assert origin.subjects("T1")[1:] == ["Address a review comment", "Mend the failed checks"]
    assert len(our_replies(github.pulls()[0])) == world.model.calls.count("follow-up T1") == 2
    assert origin.git("for-each-ref", "refs/plan-to-pr") == ""


def test_a_stack_on_github_is_restacked_and_closed(world, sweep, start):
    github, origin = sweep.watch(host(world, start("github"))), Origin(world)
    script_the_stack(world.approved(*TICKETS[:2]))
    world.run("execute")
    first, second = (pull.key for pull in github.pulls())
    Person(world).merges("T1", "squash")
    github.person_merges(first)

    sweep("follow-up: a merge and a restack", "follow-up", after=[pushed("t2-")])

    record = world.state("execution.json")["tickets"]["T2"]
    assert (origin.subjects("T2"), github.get(second).target) == (["Do T2.1"], "main")
    assert record["base_commit"] == origin.git("rev-parse", "main")
    assert record["evidence"]["head"] == origin.head("T2")

    github.person_edits(second, closed=True)
    sweep("follow-up: a closed PR", "follow-up", after=["^PATCH .*/issues/"])
    assert [ticket.closed for ticket in github.tickets()] == [True, True]


@pytest.mark.parametrize(("name", "create"), [("trello", "cards"), ("clickup", "task")])
def test_a_ticket_is_created_once(world, sweep, start, name, create):
    board = sweep.watch(start(name))
    world.env |= board.environment
    place = {"provider": name, "url": board.url, "repo": board.repo, "pause_seconds": 0}
    world.configure(**{f"board__{key}": value for key, value in place.items()})
    world.approved(TICKETS[0])

    sweep(f"ticket on {name}", "ticket", after=[rf"^POST .*/{create}\b"])

    assert [board.state_of(ticket) for ticket in board.tickets()] == ["to do"]


@pytest.mark.parametrize(
    ("name", "creates"),
    [("gitlab", ["issues$", "merge_requests$"]), ("azure", ["workitems/", "pullrequests"])],
)
def test_a_ticket_and_a_pull_request_are_created_once(world, sweep, start, name, creates):
    service = sweep.watch(host(world, start(name)))
    world.approved(TICKETS[0])
    after = [f"(?i)^POST .*/{path}" for path in creates]

    sweep(f"execute on {name}", "execute", after=after, only=SERVICE_WRITE)

    assert [service.state_of(ticket) for ticket in service.tickets()] == ["in review"]
    assert [pull.branch for pull in service.pulls()] == [world.branch()]


class ControlPlane(Server):
    """Keeps each call once by its id, as the protocol says."""

    def __init__(self):
        self.records, self.ids, self.is_up = {}, itertools.count(), True
        super().__init__()

    def handle(self, call):
        if not self.is_up:
            return Reply(503, {})
        if call.path.endswith("/calls"):
            self.records[call.body["id"]] = call.body["stage"]
        return Reply(200, {"id": "one", "decision": "allow"})


def test_the_control_plane_hears_of_every_call_once(world, sweep, request):
    plane = sweep.watch(ControlPlane(), compared=False)
    request.addfinalizer(plane.close)
    world.configure(governance__url=plane.url)
    world.model.will_say("plan", plan(FIRST))
    world.model.will_say("revise", plan(FIRST, STACKED))

    def all_is_reported():
        """A reply that was bought, but not yet stored, may be reported as well."""
        outbox = world.home.glob(".local/state/plan-to-pr/outbox/*/*.json")
        unsent = [json.loads(path.read_text()) for path in outbox]
        known = {*plane.records, *(call["id"] for run in unsent for call in run["calls"])}
        assert stored_calls(world).total() <= len(known) <= len(world.model.calls)
        assert bool(unsent) != plane.is_up

    sweep.also_require = all_is_reported
    sweep("plan, governed", "plan", "Add a feature", after=[REPLY_STORED])
    plane.is_up = False
    sweep("revise, in an outage", "revise", "Add a ticket", after=[REPLY_STORED])
    plane.is_up = True
    sweep("approve, emptying the outbox", "approve", "--yes", after=[r"^os\.rename .*/outbox/"])

    assert set(plane.records.values()) == {"plan", "revise"}


def test_a_batch_executes_one_plan_and_makes_another(world, sweep):
    world.add_origin()
    world.configure(forge__push="true")
    world.approved(TICKETS[0], request="Add a feature")
    (world.folder / "requests.txt").write_text("Then another\n")
    command = ("batch", "--requests", str(world.folder / "requests.txt"))
    # Once the new plan is pushed, a batch has nothing to do for it. The lease then runs out.
    sweep.may_remain = ("pending.json", "lease")

    sweep("batch", *command, after=[pushed("t1-"), " push .*/then-another.*/lease"], only=OUTSIDE)

    assert world.committed_tasks() == ["T1.1"]
    assert stored_calls(world)["plan"] == 2
    assert len(Origin(world).git("branch", "--list", "plan-to-pr/*").splitlines()) == 3
