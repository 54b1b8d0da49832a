"""Ctrl-C, SIGTERM, and two runs at once."""

import os
import select
import signal
from contextlib import contextmanager

import pytest

from tests.repos.helpers import script

PATIENCE_SECONDS = 120


class Waiter:
    """A program that waits until released. Its pipe says when it has started and when it ends."""

    def __init__(self, folder):
        self.alive, self.gate = folder / "alive", folder / "gate"
        os.mkfifo(self.alive)
        os.mkfifo(self.gate)
        self.reader = os.open(self.alive, os.O_RDONLY | os.O_NONBLOCK)
        self.holder = os.open(self.gate, os.O_RDWR)
        self.command = f"exec 3> {self.alive} < {self.gate}; echo >&3; cat > /dev/null"

    def hear(self):
        assert select.select([self.reader], [], [], PATIENCE_SECONDS)[0]
        return os.read(self.reader, 1)


@pytest.fixture
def waiter(world):
    waiter = Waiter(world.folder)
    yield waiter
    os.close(waiter.holder)
    os.close(waiter.reader)


@contextmanager
def waiting_run(world, waiter, **options):
    def as_from_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with world.start("execute", preexec_fn=as_from_a_terminal, **options) as process:
        try:
            assert waiter.hear() == b"\n"
            yield process
        finally:
            process.kill()


def assert_interrupted(process, waiter):
    output = process.communicate(timeout=PATIENCE_SECONDS)[0].decode()
    assert process.returncode == 130, output
    assert "again to resume" in output
    assert "Traceback" not in output
    assert waiter.hear() == b""


def test_ctrl_c_ends_the_model_and_is_no_failure(world, waiter):
    world.approved().model.before_answering("code T1.1", waiter.command)
    with waiting_run(world, waiter) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert_interrupted(process, waiter)
    assert world.report()["state"] == "in progress"
    world.model.before_answering("code T1.1", "")
    world.run("execute")
    assert world.committed_tasks() == ["T1.1"]


def test_sigterm_ends_a_check_and_its_children(world, waiter):
    check = {"PLAN_TO_PR_CHECKS__TEST": f"test ! -e new.py || ({waiter.command}) & wait"}
    with waiting_run(world.approved(), waiter, env=check) as process:
        process.terminate()
        assert_interrupted(process, waiter)
    world.run("execute")
    assert world.committed_tasks() == ["T1.1"]
    assert world.model.calls == ["plan", "discover T1", "code T1.1"]


def test_sigterm_ends_a_fetch_that_hangs(world, waiter):
    world.add_origin()
    world.configure(forge__push="true")
    # It ends only when git, at the other end of its input, has gone.
    stalled = script(world.folder / "stalled", f"exec 3> {waiter.alive}; echo >&3; read line")
    world.approved().git("config", "remote.origin.uploadpack", stalled)
    with waiting_run(world, waiter) as process:
        process.terminate()
        assert_interrupted(process, waiter)


def test_a_second_run_is_refused_until_the_first_has_died(world, waiter):
    check = {"PLAN_TO_PR_CHECKS__TEST": f"test ! -e new.py || ({waiter.command})"}
    check["PLAN_TO_PR_CHECKS__SANDBOX"] = "off"
    with waiting_run(world.approved(), waiter, env=check) as process:
        assert "Another run" in world.run("execute", expect=75).err
        assert world.report()["state"] == "in progress"
        assert world.run("clean", "--all", "--json").json["kept"] == [world.plan_id]
        process.kill()
        process.wait()
    # The dead run's check is still going, and holds no lock.
    world.run("execute")
    assert world.committed_tasks() == ["T1.1"]
