"""What people do to a plan's branches and PRs, and the other clones that they do it in."""

import copy
import json
import re

from tests.services.fakes.base import HEAD
from tests.support import replies

ONE = "first = 1\nsecond = 2\n"
TICKETS = (
    replies.ticket("T1", replies.task("T1.1", create=["one.py"])),
    replies.ticket("T2", replies.task("T2.1", create=["two.py"]), depends_on="T1"),
    replies.ticket("T3", replies.task("T3.1", create=["three.py"]), depends_on="T2"),
)


def executed(world, tickets):
    """A stack in which T2 also changes a line that T1 wrote, which is what trips a plain rebase."""
    world.approved(*TICKETS[:tickets])
    script_the_stack(world)
    world.run("execute")
    return world


def script_the_stack(world):
    world.model.will_say("code T1.1", replies.file("one.py", ONE))
    edit = replies.edit("one.py", "second = 2", "second = 22")
    world.model.will_say("code T2.1", replies.file("two.py", "two = 2\n") + edit)


def clone(world, name):
    other = copy.copy(world)
    other.repo = world.folder / name
    world.git(
        "clone", "--quiet", "--template=", world.git("config", "remote.origin.url"), other.repo
    )
    return other


def follow_up(world, **options):
    return world.run("follow-up", "--json", "--plan", world.plan_id, **options).json


def states(world):
    report = world.run("show", "--json", "--plan", world.plan_id).json["plan"]
    return [ticket["state"] for ticket in report["tickets"]]


class Person:
    """Works in a clone of their own, and pushes all that they do."""

    def __init__(self, world):
        self.world, self._clone = world, clone(world, "person")
        self.git = self._clone.git
        self.git("config", "user.name", "A Person")

    def visit(self, ticket_id=None):
        branch = self.world.branch(ticket_id) if ticket_id else "main"
        self.git("fetch", "--quiet")
        self.git("switch", "--quiet", "--force-create", branch, f"origin/{branch}")

    def commits(self, ticket_id, files, message="My own change"):
        self.visit(ticket_id)
        self._clone.commit(files, message)
        return self.push()

    def push(self):
        self.git("push", "--quiet", "--force-with-lease", "origin", "HEAD")
        return self.git("rev-parse", "HEAD")

    def merges(self, ticket_id, how, into=None):
        theirs = f"origin/{self.world.branch(ticket_id)}"
        self.commits(into, {f"before-{ticket_id}.txt": "Other work.\n"}, "Other work")
        if how == "merge":
            self.git("merge", "--no-ff", "--no-edit", theirs)
        elif how == "rebase":
            self.git("cherry-pick", f"HEAD..{theirs}")
        else:
            self.git("merge", "--squash", theirs)
            self.git("commit", "--message", "Squashed, with no trailers")
        return self.push()

    def resolves(self, command, files):
        """Runs a git command that stops at a conflict, and mends that."""
        try:
            self.git(*command)
        except AssertionError:
            self._clone.write(files)
            self.git("add", "--all")
            self.git("-c", "core.editor=true", command[0], "--continue")
            return self.push()
        raise AssertionError("there was no conflict")


class Origin:
    def __init__(self, world):
        self.world = world

    def git(self, *arguments):
        return self.world.git(*arguments, cwd=self.world.folder / "origin.git")

    def head(self, ticket_id):
        return self.git("rev-parse", self.world.branch(ticket_id))

    def subjects(self, ticket_id, since="main"):
        span = f"{since}..{self.world.branch(ticket_id)}"
        return self.git("log", "--reverse", "--format=%s", span).splitlines()

    def diff(self, ticket_id, target="main"):
        """As a forge shows it."""
        span = f"{target}...{self.world.branch(ticket_id)}"
        return self.git("diff", "--name-status", span).replace("\t", " ").splitlines()


def host(world, fake):
    """The fake holds no git data, so it is told which commit each of its PRs is at."""
    world.add_origin()
    world.env |= fake.environment
    values = {"provider": fake.provider, "url": fake.url, "repo": fake.repo, "pause_seconds": "0"}
    for kind in ("board", "forge"):
        world.configure(**{f"{kind}__{name}": value for name, value in values.items()})
    handle, merge, heads = fake.handle, fake.person_merges, {}

    def note_head(pull):
        ref = world.folder / "origin.git/refs/heads" / pull.branch
        heads[pull.key] = ref.read_text().strip() if ref.exists() else heads[pull.key]

    def merge_at_its_head(key):
        note_head(fake.get(key))
        merge(key)

    def with_real_heads(call):
        call.target = re.sub(r"(?<=/commits/)[0-9a-f]{40}", HEAD, call.target)
        reply = handle(call)
        for pull in fake.pulls():
            if call.path.endswith(f"/{pull.key}") and HEAD in str(reply.data):
                if not pull.merged:
                    note_head(pull)
                reply.data = json.loads(json.dumps(reply.data).replace(HEAD, heads[pull.key]))
        return reply

    fake.handle, fake.person_merges = with_real_heads, merge_at_its_head
    return fake


def our_replies(pull):
    return [comment.body for comment in pull.comments if "plan-to-pr:reply:" in comment.body]
