"""Strike a command with a fault, run it again, and require that nothing is doubled or lost."""

import copy
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import traceback
from collections import Counter

from tests.resume.outcome import (
    checkout,
    counted_calls,
    differences,
    outcome,
    plan_folders,
    stored_calls,
)

WHOLE = bool(os.environ.get("SWEEP"))
# What a fake remembers.
SERVICE_FIELDS = ("records", "labels", "checklists", "attached")


class Kill:
    name = "SIGKILL"

    def fault(self, world):
        return {"signal": signal.SIGKILL}

    def judge(self, world, result):
        assert result.code == -signal.SIGKILL, result.text


KILL = Kill()


def steps_of(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def distinct_points(steps, only):
    """For each state but the final one, its last step: the one that goes on to change it."""
    last = {entry["state"]: number for number, entry in enumerate(steps, start=1)}
    near = (steps[n : n + 2] for n, entry in enumerate(steps) if re.search(only, entry["step"]))
    wanted = {entry["state"] for pair in near for entry in pair} - {steps[-1]["state"]}
    return sorted(last[state] for state in wanted)


def kind_of(step):
    """A step without the names that differ from run to run."""
    return re.sub(r"[0-9a-f]{8,}|tmp\w{8}|feature-\w{4}|\?.*", "*", step)


class Sweep:
    """A story is a row of scenarios, each starting where the one before has ended."""

    def __init__(self, world, record_property):
        self.world, self.record = world, record_property
        self.service, self._compared, self.failures = None, True, []
        # Called after each resumed run, for what only the story knows.
        self.also_require = lambda: None
        # The names of files and refs that a kill may leave for good.
        self.may_remain = ()
        self._saved = world.folder.with_name(f"{world.folder.name}-saved")
        self._log = world.folder.with_name(f"{world.folder.name}-steps")

    def watch(self, service, compared=True):
        """Its state goes to a file with each write, so that a write makes a new state."""
        self.service, self._compared, handle = service, compared, service.handle

        def noting(call):
            reply = handle(call)
            if call.writes:
                (self.world.folder / "service").write_text(repr(self._service_state()))
            return reply

        service.handle = noting
        return service

    def __call__(self, name, *command, after, only="", blow=KILL, whole=WHOLE):
        """`after` is the sample: patterns of the steps after which successive runs are struck.

        `only` narrows the whole sweep to the states just before and just after such steps.
        """
        self._command, self._blow, self._checkout = command, blow, checkout(self.world)
        if whole:
            self._every_state(name, only)
        else:
            self._strike_and_resume([{"after": pattern} for pattern in after])
        self.world.plan_id = plan_folders(self.world)[0].name

    def _strike_and_resume(self, moments):
        world, unstored = self.world, self._unstored()
        for moment in moments:
            fault = self._blow.fault(world) | moment
            result = world.run(*self._command, steps=self._log, fault=fault, expect=None)
            struck = [entry["step"] for entry in steps_of(self._log) if entry["struck"]]
            assert struck, f"{moment} never came:\n{result.text}"
            self._blow.judge(world, result)
            assert checkout(world) == self._checkout
            # Only a reply that was on its way.
            assert (self._unstored() - unstored).total() <= 1
            unstored = self._unstored()
        stored = stored_calls(world)
        if result.code:
            world.run(*self._command)
        assert stored <= stored_calls(world)
        assert self._unstored() == unstored
        assert counted_calls(world) == stored_calls(world).total()
        assert checkout(world) == self._checkout
        self.also_require()
        return struck[0]

    def _every_state(self, name, only):
        world, restore = self.world, self._save()
        watched = [world.folder / part for part in ("repo", "home", "origin.git", "service")]
        watched.append(world.model.folder / "calls")
        world.run(*self._command, steps=self._log, fault={"watch": watched})
        self.also_require()
        steps, expected = steps_of(self._log), self._outcome()
        go_on, passed = self._save("-done"), 0
        for number in distinct_points(steps, only):
            restore()
            step = steps[number - 1]["step"]
            try:
                assert kind_of(self._strike_and_resume([{"at": number}])) == kind_of(step)
                assert not (found := list(differences(self._outcome(), expected))), "\n".join(found)
                passed += 1
            except AssertionError:
                self.failures.append(f"{name}, before {step}:\n{traceback.format_exc(-1)}")
                print(self.failures[-1], flush=True)
        print(f"{name}: {passed} points", flush=True)
        self.record("points", [self._blow.name, name, passed])
        go_on()

    def _outcome(self):
        return outcome(self.world, self._compared and self._service_state(), self.may_remain)

    def _unstored(self):
        return Counter(self.world.model.calls) - stored_calls(self.world)

    def _service_state(self):
        fields = vars(self.service) if self.service else {}
        return {name: fields[name] for name in SERVICE_FIELDS if name in fields}

    def _save(self, suffix=""):
        """Gives the function that puts the world and the service back as they are now."""
        folder, saved, service = self.world.folder, f"{self._saved}{suffix}", self.service
        shutil.rmtree(saved, ignore_errors=True)
        subprocess.run(["cp", "-a", folder, saved], check=True)
        state, next_id = copy.deepcopy(self._service_state()), service and next(service.ids)

        def restore():
            subprocess.run(
                ["sh", "-c", 'rm -rf "$1" && cp -a "$0" "$1"', saved, folder], check=True
            )
            if service:
                vars(service).update(copy.deepcopy(state), ids=itertools.count(next_id + 1))

        return restore
