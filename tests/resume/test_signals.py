"""Ctrl-C, SIGTERM and SIGHUP, output that nobody reads, and two runs at once."""

import os
import select
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.repos.helpers import script
from tests.resume.outcome import stored_calls
from tests.support.replies import task, ticket
from tests.support.tools import thorough

PATIENCE_SECONDS = 60
SIDE_BY_SIDE = [ticket(f"T{n}", task(f"T{n}.1", create=[f"new{n}.py"])) for n in (1, 2)]


class Waiter:
    """A command that says when it has started, and then waits until the test is over."""

    def __init__(self, folder):
        alive, gate = folder / "alive", folder / "gate"
        os.mkfifo(alive)
        os.mkfifo(gate)
        self.reader, self.holder = os.open(alive, os.O_RDWR), os.open(gate, os.O_RDWR)
        self.command = f"exec < {gate}; echo > {alive}; cat > /dev/null"

    def hear(self, times=1):
        for _ in range(times):
            assert select.select([self.reader], [], [], PATIENCE_SECONDS)[0]
            os.read(self.reader, 1)


@pytest.fixture
def waiter(world):
    waiter = Waiter(world.folder)
    yield waiter
    os.close(waiter.holder)
    os.close(waiter.reader)


def processes_in(world):
    """Every program that a run starts has its folder somewhere in the world."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(world.folder):
                found[int(process.name)] = (process / "cmdline").read_bytes()
    return found


class Interrupt:
    def __init__(self, number):
        self.number, self.name = number, number.name

    def fault(self, world):
        return {"signal": self.number}

    def judge(self, world, result):
        assert result.code == 130, result.text
        assert "Error: Interrupted.\nNext: Run the same command again to resume." in result.err
        assert "Traceback" not in result.text
        deadline = time.monotonic() + PATIENCE_SECONDS / 4
        while (left := processes_in(world)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not left


@contextmanager
def waiting_run(world, waiter, *flags, times=1, **options):
    """Gives the run's process id once it waits, and the result that it will have."""
    with ThreadPoolExecutor() as pool:
        running = pool.submit(world.run, "execute", *flags, expect=None, **options)
        waiter.hear(times)
        (pid,) = (pid for pid, line in processes_in(world).items() if b"launcher.py" in line)
        try:
            yield pid, running
        finally:
            if not running.done():
                os.kill(pid, signal.SIGKILL)


def interrupt(world, waiter, number, *flags, **options):
    with waiting_run(world, waiter, *flags, **options) as (pid, running):
        # A terminal signals the whole group, and `kill` one process.
        (os.kill if number == signal.SIGTERM else os.killpg)(pid, number)
        Interrupt(number).judge(world, running.result())


def test_each_signal_ends_the_models_and_checks_of_all_jobs(world, waiter):
    world.approved(*SIDE_BY_SIDE)
    for name in ("T1.1", "T2.1"):
        world.model.before_answering(f"code {name}", waiter.command)
    interrupt(world, waiter, signal.SIGINT, "--jobs", "2", times=2)
    assert world.report()["state"] == "in progress"

    world.model.before_answering("code T1.1", "")
    check = {"PLAN_TO_PR_CHECKS__TEST": f"test ! -e new1.py || ({waiter.command}) & wait"}
    interrupt(world, waiter, signal.SIGTERM, "--jobs", "2", times=2, env=check)

    world.model.before_answering("code T2.1", "")
    check["PLAN_TO_PR_CHECKS__SANDBOX"] = "off"
    interrupt(world, waiter, signal.SIGHUP, "--ticket", "T1", env=check)

    world.run("execute")
    assert (world.committed_tasks("T1"), world.committed_tasks("T2")) == (["T1.1"], ["T2.1"])
    assert world.model.calls.count("code T1.1") == 2
    assert set(stored_calls(world).values()) == {1}


def test_a_push_or_fetch_that_hangs_is_ended_and_the_lease_given_back(world, waiter):
    origin = world.add_origin()
    world.configure(forge__push="true")
    world.approved()
    # As ssh does when a host never answers: it stays, though git has gone.
    once = f"rm $HOME/hang 2> /dev/null && {{ {waiter.command}; exit 1; }}"
    for program in ("upload", "receive"):
        stalls = script(world.folder / program, f'{once}\nexec git {program}-pack "$@"')
        world.git("config", f"remote.origin.{program}pack", stalls)

    (world.home / "hang").touch()
    interrupt(world, waiter, signal.SIGTERM)
    world.git("config", "--unset", "remote.origin.uploadpack")
    world.model.before_answering("code T1.1", "touch $HOME/hang")
    interrupt(world, waiter, signal.SIGTERM)

    assert world.git("for-each-ref", "refs/plan-to-pr", cwd=origin) == ""
    world.run("execute")
    assert world.git("rev-parse", world.branch(), cwd=origin) == world.git(
        "rev-parse", world.branch()
    )
    assert world.model.calls.count("code T1.1") == 1


@thorough
def test_ctrl_c_in_every_state(world, sweep):
    world.configure(checks__test="true")
    world.approved()
    sweep("execute", "execute", after=[], blow=Interrupt(signal.SIGINT), whole=True)
    assert world.committed_tasks() == ["T1.1"]


def test_output_that_cannot_be_written_stops_no_work(world):
    def run(*args, **streams):
        with world.start(*args, **{"stderr": subprocess.PIPE, **streams}) as process:
            return (process.communicate()[1] or b"").decode(), process.returncode

    reader, unread = os.pipe()
    os.close(reader)
    world.approved()

    assert run("ticket", stdout=unread, stderr=unread) == ("", 2)
    assert world.state("tickets.json")["tickets"]
    assert run("show", stdout=unread) == ("", 0)
    said, code = run("execute", "--json", stdout=unread)
    assert (code, world.committed_tasks()) == (2, ["T1.1"])
    assert said.endswith(
        "Error: The command has finished, but its output could not be written: Broken pipe.\n"
        "Next: Run `plan-to-pr status` to see where things stand.\n"
    )
    with Path("/dev/full").open("w") as full:
        assert "written: No space left on device" in run("status", stdout=full)[0]
    os.close(unread)


def test_a_second_run_is_refused_until_the_first_has_died(world, waiter):
    check = {"PLAN_TO_PR_CHECKS__TEST": f"test ! -e new.py || ({waiter.command})"}
    check["PLAN_TO_PR_CHECKS__SANDBOX"] = "off"
    with world.approved().start("execute", env=check) as process:
        try:
            waiter.hear()
            assert "Another run" in world.run("execute", expect=75).err
            assert world.report()["state"] == "in progress"
            assert world.run("clean", "--all", "--json").json["kept"] == [world.plan_id]
        finally:
            process.kill()
    # The dead run's check is still going, and holds no lock.
    world.run("execute")
    assert world.committed_tasks() == ["T1.1"]
