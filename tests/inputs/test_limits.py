"""Each stated limit, through the command line, with memory and CPU time capped.

What is far over a limit is larger than the memory, so a run that read it whole would fail.
"""

import json
import os
import resource
from contextlib import suppress
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread

import pytest

from tests.models.shared import PLAN, use_gemini, use_openai
from tests.support.replies import edit, file, plan, task, ticket
from tests.support.tools import thorough

CAPS = {resource.RLIMIT_AS: 2 * 10**9, resource.RLIMIT_CPU: 120}
REGISTRY = ".plan-to-pr/gates/registry.json"

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")


@pytest.fixture(autouse=True)
def capped(launcher):
    """Every run is forked from the launcher, and inherits its limits."""
    before = {kind: resource.prlimit(launcher.pid, kind) for kind in CAPS}
    for kind, cap in CAPS.items():
        resource.prlimit(launcher.pid, kind, (cap, before[kind][1]))
    yield
    for kind, limits in before.items():
        resource.prlimit(launcher.pid, kind, limits)


def make_huge(world, name):
    """Sparse, so it takes no room."""
    world.write({name: "x"})
    os.truncate(world.repo / name, 8 * 10**9)


def add_gate(world, script):
    gate = {"runner": "g.sh", "interpreter": "sh", "posture": "block"}
    gate["trigger"] = {"kind": "exec", "where": "pipeline:task"}
    world.commit({"g.sh": script, REGISTRY: json.dumps({"version": 1, "gates": {"g": gate}})})


def test_a_request(world):
    make_huge(world, "huge.txt")
    for given in (["a" * 100_001], ["--file", "huge.txt"], ["--file", "/dev/zero"]):
        assert "request limit of 100 kB" in world.run("plan", *given, expect=2).err
    assert world.model.calls == []

    world.model.will_say("plan", PLAN)
    request = "Add it\n" * 14_285 + "today"
    world.run("plan", "--file", "-", stdin=request.replace("\n", "\r\n").encode("utf-16"))
    assert request in world.model.prompts("plan")[0]


def test_a_request_file(world):
    assert "limit of 5 MB" in world.run("batch", "--requests", "/dev/zero", expect=2).err

    world.model.will_say("plan", PLAN)
    world.write({"a.csv": "Request,Notes\nAdd it,".ljust(5_000_000, "x")})
    world.run("batch", "--requests", "a.csv")
    assert world.model.calls == ["plan"]


def test_a_reply_from_a_program(world):
    world.approved()
    world.model.before_answering("code T1.1", '[ $n = 1 ] && exec yes "<<<DELETE calc.py>>>"')
    good = file("new.py", "x = 1\n")
    world.model.will_say("code T1.1", "", good.ljust(8_000_001), good.ljust(8_000_000))

    world.run("execute")

    told = ["8 MB reply limit" in prompt for prompt in world.model.prompts("code T1.1")]
    assert told == [False, True, True]
    assert world.git("diff", "--name-only", "main", world.branch()) == "new.py"


class Endless(StreamRequestHandler):
    def handle(self):
        with suppress(ConnectionError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            while True:
                self.wfile.write(b" " * 2**20)


@pytest.mark.parametrize("use", [use_openai, pytest.param(use_gemini, marks=thorough)])
def test_a_reply_from_a_server(world, use):
    with TCPServer(("127.0.0.1", 0), Endless) as server:
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        Thread(target=server.handle_request, daemon=True).start()
        use(world, server, model__name="a", model__price__input=0, model__price__output=0)

        assert "8 MB reply limit" in world.run("plan", "Add it", expect=1).err


def test_a_plan(world):
    def sized(tickets, tasks):
        first = ticket("T0", *(task(f"T0.{n}") for n in range(tasks)))
        return plan(first, *(ticket(f"T{n}", task(f"T{n}.1")) for n in range(1, tickets)))

    def nested(depth):
        return json.dumps(sized(50, 30))[:-1] + f', "x": {"[" * (depth - 1)}{"]" * (depth - 1)}}}'

    world.model.will_say("plan", sized(51, 1), sized(1, 31), nested(500_000), nested(64))
    refused = world.run("plan", "Add it", expect=1)
    _, second, third = world.model.prompts("plan")
    assert "limit of 50 tickets" in second and "limit of 30 tasks a ticket" in third
    assert "depth limit of 64" in refused.err
    assert not list(world.repo.glob(".plan-to-pr/plans/*/plan.json"))

    assert len(world.run("plan", "Add it", "--json").json["plan"]["tickets"]) == 50


def test_a_file_that_is_shown_or_edited(world):
    world.commit({"at.txt": "at\n".ljust(10**6, "."), "over.txt": "over\n".ljust(10**6 + 1, ".")})
    world.approved(ticket("T1", task("T1.1", modify=["at.txt", "over.txt"])))
    world.model.will_say("code T1.1", edit("over.txt", "over", "a"), edit("at.txt", "at", "by"))

    world.run("execute")

    first, second = world.model.prompts("code T1.1")
    assert "over.txt is not shown" in first and "over\n..." not in first
    assert "over.txt is over the 1 MB file limit" in second
    assert world.read("at.txt").startswith(b"by\n...")


@pytest.mark.parametrize(
    ("name", "command"),
    [
        (".plan-to-pr/config.toml", "status"),
        (".env", "status"),
        (".plan-to-pr/prompts/plan.md", "plan Add"),
        (REGISTRY, "gates list"),
    ],
)
def test_a_file_of_settings(world, name, command):
    make_huge(world, name)
    assert "1 MB file limit" in world.run(*command.split(), expect=2).err


def test_a_state_file_and_a_hooks_input(world):
    world.approved()
    (saved,) = world.repo.glob(".plan-to-pr/plans/*/plan.json")
    os.truncate(saved, 8 * 10**9)
    assert "limit of 64 MB" in world.run("execute", expect=2).err
    world.run("restore", "plan.json")
    assert world.report()["tickets"]
    assert saved.with_name("plan.json.replaced").stat().st_size == 8 * 10**9

    flood = b"{}".ljust(64_000_001)
    assert "limit of 64 MB" in world.run("gates", "run", "--hook", stdin=flood, expect=2).err


def test_the_files_beside_a_gate(world):
    add_gate(world, "exit 0\n")
    world.write({".plan-to-pr/config.toml": "#".ljust(10**6)})
    make_huge(world, ".claude/settings.json")
    make_huge(world, ".plan-to-pr/gates/cases/g/a/stdin.json")
    levels = "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
    world.write({".pre-commit-config.yaml": "a0: &a0 {a: 1}\n" + levels})

    said = " ".join(world.run("gates", "check", expect=1).text.split())

    assert "settings.json: is over the 1 MB file limit" in said
    assert "`stdin.json` that is over the 1 MB file limit" in said
    assert "over the limit of 100,000 values" in said

    (world.repo / REGISTRY).unlink()
    (world.repo / REGISTRY).symlink_to("/dev/zero")
    assert "1 MB file limit" in world.run("gates", "check", expect=2).err


def test_a_gates_output(world):
    add_gate(world, "if [ -e flood ]; then yes; else head -c 1000000 /dev/zero; fi\n")
    world.write({"new.py": "x = 1\n"})
    world.run("gates", "run")

    world.write({"flood": ""})
    assert "output limit" in world.run("gates", "run", expect=1).text


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("yes", 1, "printing over 64 MB"),
        pytest.param("yes a line of a log | head -c 64000000", 0, "", marks=thorough),
    ],
)
def test_a_checks_output(world, command, code, words):
    world.configure(checks__lint=f"[ ! -e new.py ] || {command}")
    world.approved()
    world.model.will_say("repair T1.1", "<<<NO-CHANGE>>>\nIt is the check that is wrong.")

    world.run("execute", expect=code)

    assert words in world.model.all_prompts()
