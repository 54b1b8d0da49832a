"""Kill a command before each step that changes something, and compare what a second run leaves."""

import json
import re
import shutil
import signal
from collections import Counter

# A kill before any other step (a read, a scratch file, an object that no ref names, a model call)
# leaves the same state as a kill before the next of these.
CHANGING = re.compile(
    r"^os\.(rename|remove) .*/\.plan-to-pr/|^write .*/(calls\.jsonl|\.gitignore)$"
    r"|^run git .* (update-ref refs/|worktree add |reset |push )"
    r"|^run (?:\S*bwrap .* --tmpfs .* )?/bin/sh"
)


def steps_of(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def changing(steps):
    return [number for number, step in enumerate(steps, start=1) if CHANGING.search(step)]


def kind_of(step):
    """A step without the names that differ from run to run."""
    return re.sub(r"[0-9a-f]{40}|\w{8}\.tmp|feature-\w{4}", "*", step)


def stored_calls(world):
    journals = world.repo.glob(".plan-to-pr/plans/*/calls.jsonl")
    keys = [json.loads(line)["key"] for j in journals for line in j.read_text().splitlines()]
    return Counter(f"{k['stage']} {k['task'] or k['ticket'] or ''}".strip() for k in keys)


def branches(world, cwd=None):
    """Each ticket branch's commits, by tree and message, and the files on the plan branch."""
    found = {}
    for name in world.git("for-each-ref", "--format=%(refname)", "refs/heads/", cwd=cwd).split():
        if name.endswith("/plan"):
            found[name] = world.git("ls-tree", "-r", "--name-only", name, cwd=cwd)
        else:
            found[name] = world.git("log", "--format=%T %B", name, cwd=cwd)
    return found


def outcome(world):
    """Everything that a user could tell two runs apart by."""
    (folder,) = world.repo.glob(".plan-to-pr/plans/*/")
    world.plan_id = folder.name
    plan, execution = world.state("plan.json"), world.state("execution.json")
    origin = world.folder / "origin.git"
    seen = {
        "branches": branches(world),
        "origin": branches(world, origin) if origin.exists() else None,
        "files": sorted(str(f.relative_to(folder)) for f in folder.rglob("[!.]*")),
        "pages": {str(f.relative_to(folder)): f.read_text() for f in folder.glob("*/*.md")},
        "plan": [plan["tickets"], plan["feedback"]],
        "calls": [stored_calls(world), execution["spend"]["calls"]],
        "status": world.git("status", "--porcelain", "--branch", "--untracked-files=all"),
    }
    text = json.dumps(seen).replace(folder.name, "ID")
    return json.loads(re.sub(r"`[0-9a-f]{7}`|\b[0-9a-f]{7}\b", "COMMIT", text))


class Sweep:
    """Every kill starts from a copy of the world as it is now."""

    def __init__(self, world, *command):
        self.world, self.command = world, command
        self.saved = world.folder.with_name(f"{world.folder.name}-saved")
        self.log = self.saved.with_name(f"{world.folder.name}-steps")
        self.status = self.checkout()
        shutil.copytree(world.folder, self.saved, symlinks=True)
        world.run(*command, steps=self.log)
        self.steps, self.expected = steps_of(self.log), outcome(world)
        self.calls = Counter(world.model.calls)

    def checkout(self):
        return self.world.git("status", "--porcelain", "--branch", "--untracked-files=all")

    def kill_and_resume(self, number):
        world, step = self.world, kind_of(self.steps[number - 1])
        shutil.rmtree(world.folder)
        shutil.copytree(self.saved, world.folder, symlinks=True)

        world.run(*self.command, steps=self.log, kill_at=number, expect=-signal.SIGKILL)
        assert kind_of(steps_of(self.log)[-1]) == step
        assert self.checkout() == self.status, step
        unstored = Counter(world.model.calls) - stored_calls(world)
        assert unstored.total() <= 1, step

        world.run(*self.command)
        assert outcome(world) == self.expected, step
        assert Counter(world.model.calls) == self.calls + unstored, step
