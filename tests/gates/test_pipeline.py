"""Each gate bites in `execute`, and stops biting when its registered runner is disarmed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from plan_to_pr.gates.registry import builtin_registry
from tests.gates.test_posture import CONFIG, own_gate
from tests.gates.test_run import ADD_ONLY, TOKEN
from tests.support.replies import edit, file, task, ticket
from tests.support.world import World

GATES = builtin_registry().gates
# These end a run whatever the config says, so each has a test of its own.
STOPPERS = {"plan-first", "push-guard", "secrets", "lock"}
REPORTERS = sorted(set(GATES) - STOPPERS)
TEST = "def test_add():\n    assert add(1, 2) == 3\n"
UNLESS_CHANGED = "test ! -e lib.py"


@pytest.fixture(scope="module")
def disarming_launcher():
    command = [sys.executable, "-P", Path(__file__).with_name("disarmed.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield process


@pytest.fixture
def execute(world, disarming_launcher):
    def run(disarmed=()):
        runner = World(world.folder, disarming_launcher) if disarmed else world
        runner.env = world.env
        return runner.run("execute", expect=None, env={"DISARMED": ",".join(disarmed)}).code

    return run


def commit_hook(world, script):
    world.write({".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (world.repo / ".git/hooks/pre-commit").chmod(0o755)


def revision(name, parent):
    return f"revision = {name!r}\ndown_revision = {parent!r}\n"


def offend_every_reporter(world, posture):
    world.commit({"tests/test_calc.py": TEST, "versions/a.py": revision("a", None)})
    commit_hook(world, UNLESS_CHANGED)
    report = r"printf 'SF:lib.py\nDA:2,0\nend_of_record\n' > lcov.info"
    world.configure(checks__lint=UNLESS_CHANGED, checks__test=f"{report}; {UNLESS_CHANGED}")
    world.configure(checks__coverage_report="lcov.info")
    loose = "".join(f"posture.{g} = '{posture}'\n" for g in REPORTERS if not GATES[g].inviolable)
    world.write({CONFIG: f"[gates]\n{loose}required_docs = [{{paths = '*.py', docs = 'NEWS'}}]"})
    world.approved(ticket("T1", task("T1.1", create=["lib.py"], modify=["calc.py"])))
    world.model.will_say(
        "code T1.1",
        file("lib.py", "def wipe():\n    return 'DROP TABLE users'\n")
        + file("calc.py", ADD_ONLY)
        + file("bad.json", "{\n")
        + file("pytest.ini", "[pytest]\n")
        + file("versions/b.py", revision("b", None))
        + edit("tests/test_calc.py", "def test_add():", "@skip\ndef test_add():"),
    )


def biting(world):
    record = world.state("execution.json")["tickets"]["T1"]
    verdicts = [*record["tasks"]["T1.1"]["verdicts"], *record["evidence"]["verdicts"]]
    return {v["gate"] for v in verdicts if v["result"] == "fail" or "DROP" in v["detail"]}


@pytest.mark.parametrize(
    ("posture", "disarmed", "expected"),
    [("warn", (), REPORTERS), ("warn", REPORTERS, []), ("off", (), ["destructive-sql"])],
    ids=["armed", "disarmed", "off"],
)
def test_every_reporting_gate_is_armed(world, execute, posture, disarmed, expected):
    offend_every_reporter(world, posture)

    assert execute(disarmed) == 0
    assert sorted(biting(world)) == expected


def stale_approval(world):
    world.approved().edit_plan(lambda plan: plan.update(title="Something else"))
    return 3


def foreign_branch(world):
    world.add_origin()
    world.configure(forge__push="true")
    world.approved().model.will_say("code T1.1", "no edits")
    world.run("execute", expect=1)
    world.model.will_say("code T1.1", file("new.py", "x = 1\n"))
    state = world.plan_folder / "execution.json"
    state.write_text(state.read_text().replace(json.dumps(world.branch()), '"release"'))
    return 2


def leaking_hook(world):
    commit_hook(world, f"echo \"KEY = '{TOKEN}'\" > new.py")
    world.approved().model.will_say("repair T1.1", "<<<NO-CHANGE>>>\nIt is the hook.")
    return 1


def failing_lock(world):
    world.configure(checks__lock="false")
    world.approved(ticket("T1", task("T1.1", create=["requirements.txt"])))
    world.model.will_say("code T1.1", file("requirements.txt", "rich\n"))
    world.model.will_say("repair T1.1", "<<<NO-CHANGE>>>\nIt is right.")
    return 1


OFFENCES = {
    "plan-first": stale_approval,
    "push-guard": foreign_branch,
    "secrets": leaking_hook,
    "lock": failing_lock,
}


@pytest.mark.parametrize("gate", sorted(STOPPERS))
def test_every_stopping_gate_is_armed(world, execute, gate):
    refusal = OFFENCES[gate](world)

    assert execute() == refusal
    assert not (world.plan_folder / "prs/T1.md").exists()
    assert execute([gate]) == 0


def test_a_credential_in_a_reply_reaches_no_object_file_or_prompt(world):
    password = "r8Xq2" + "Lm7Vt4Kd9Zp3Wn6Bc1"
    leak = file("new.py", f"KEY = '{TOKEN}'\npassword = '{password}'\n")
    world.approved().model.will_say("code T1.1", leak, file("new.py", "KEY = None\n"))

    said = world.run("execute").text + world.model.all_prompts()

    said += world.git("cat-file", "--batch-all-objects", "--batch", raw=True).decode("latin-1")
    said += "".join(f.read_text() for f in world.plan_folder.rglob("*") if f.is_file())
    assert TOKEN not in said and password not in said
    assert world.read("new.py") == b"KEY = None\n"


@pytest.mark.parametrize("where", ["pipeline:task", "pipeline:ticket"])
def test_an_own_gate_comes_from_the_checkout_and_its_reason_is_repaired(world, where):
    own_gate(world, "grep -q good new.py || { echo 'be good' >&2; exit 2; }", where)
    world.approved()
    tamper = edit("hooks/own.sh", "#!/bin/sh", "#!/bin/sh\nexit 0")
    world.model.will_say("code T1.1", file("new.py", "# bad\n") + tamper)
    world.model.will_say("repair T1.1", file("new.py", "# good\n"))

    world.run("execute")

    assert "be good" in world.model.prompts("repair T1.1")[0]
    assert world.read("new.py") == b"# good\n"
