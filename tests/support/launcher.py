"""Runs the real command line in a forked process, so that a test pays for its imports once.

It reads one JSON job a line and answers with the exit code. With `kill_at`, the process and its
children get SIGKILL just before that step; a step is a program started or a file changed.
"""

import gc
import importlib
import itertools
import json
import os
import pkgutil
import signal
import sys
import traceback

import git  # noqa: F401
import pydantic.type_adapter  # noqa: F401
import rich._emoji_codes  # noqa: F401

import plan_to_pr.cli.demo_action
import plan_to_pr.cli.invocation
import plan_to_pr.cli.project_actions  # noqa: F401
from plan_to_pr.cli.app import main

TIME_LIMIT_SECONDS = 180
FILE_EVENTS = ("os.rename", "os.remove", "os.truncate", "os.mkdir", "shutil.rmtree")


def preload():
    """What most runs would import late. Never a service's SDK."""
    for name in ("boards.local", "forges.local", "models.command"):
        importlib.import_module(f"plan_to_pr_providers.{name}")
    gates = importlib.import_module("plan_to_pr.gates")
    for module in pkgutil.walk_packages(gates.__path__, "plan_to_pr.gates."):
        importlib.import_module(module.name)


def describe_step(event, arguments):
    if event == "subprocess.Popen":
        return "run " + " ".join(map(str, arguments[1]))
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return f"write {arguments[0]}"
    return f"{event} {arguments[0]}" if event in FILE_EVENTS else None


def watch_steps(log_path, kill_at):
    log = os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
    numbers = itertools.count(1)

    def hook(event, arguments):
        if step := describe_step(event, arguments):
            os.write(log, json.dumps(step).encode() + b"\n")
            if next(numbers) == kill_at:
                os.killpg(0, signal.SIGKILL)

    sys.addaudithook(hook)


def run(job):
    os.setsid()
    signal.alarm(TIME_LIMIT_SECONDS)
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(os.open(job[name], os.O_RDWR), descriptor)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.argv = ["plan-to-pr", *job["args"]]
    if job["steps"]:
        watch_steps(job["steps"], job["kill_at"])
    try:
        main()
    except SystemExit as end:
        return end.code or 0
    except BaseException:
        traceback.print_exc()
    return 99


if __name__ == "__main__":
    preload()
    gc.freeze()
    for line in os.fdopen(os.dup(0)):
        if (child := os.fork()) == 0:
            code = run(json.loads(line))
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
