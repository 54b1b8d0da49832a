"""Runs the real command line in a forked process, so that a test pays for its imports once.

It reads one JSON job a line and answers with the exit code. A job that talks to services goes to
a second launcher, forked from this one, so that only that one has their SDKs loaded.
"""

import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import sys
import traceback
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import git  # noqa: F401
import pydantic.type_adapter  # noqa: F401
import typer.main

import plan_to_pr.cli.approving_actions
import plan_to_pr.cli.demo_action
import plan_to_pr.cli.invocation
import plan_to_pr.cli.project_actions
import plan_to_pr.cli.showing_actions  # noqa: F401
from plan_to_pr.cli.app import app, main
from plan_to_pr.core.providers import require_provider

TIME_LIMIT_SECONDS = 180
# By path, since nothing in the repository's root may be importable here.
FAULTS = runpy.run_path(str(Path(__file__).with_name("faults.py")))
HARNESS = {"check", "test", "probe", "mutate"}
SERVICES = ("github", "gitea", "gitlab", "azure", "trello", "clickup")


def preload():
    """What most runs would import or look up late. Never a service's SDK."""
    for name in ("boards.local", "forges.local", "models.command"):
        importlib.import_module(f"plan_to_pr_providers.{name}")
    gates = importlib.import_module("plan_to_pr.gates")
    for module in pkgutil.walk_packages(gates.__path__, "plan_to_pr.gates."):
        importlib.import_module(module.name)
    require_provider("model", "command")
    typer.main.get_command = cache(typer.main.get_command)
    typer.main.get_command(app)


def sdks_for(job):
    env = job["env"]
    named = [name for name in SERVICES if name in env.values() or f"{name.upper()}_TOKEN" in env]
    modules = [f"plan_to_pr_providers.boards.{name}" for name in named]
    modules += [f"plan_to_pr_providers.forges.{name}" for name in named if name in SERVICES[:4]]
    model = env.get("PLAN_TO_PR_MODEL__PROVIDER", "gemini" if "GEMINI_API_KEY" in env else "")
    if model in ("gemini", "openai"):
        modules += [f"plan_to_pr_providers.models.{model}", "genai_prices.data", "httpcore2"]
    if "PLAN_TO_PR_GOVERNANCE__URL" in env:
        modules += ["plan_to_pr.governance.client", "httpx2"]
    if job["args"][:1] == ["gates"] and HARNESS & set(job["args"][1:2]):
        modules += [] if "--builtin" in job["args"] else ["plan_to_pr.cli.harness_actions"]
    return modules


def run(job):
    os.setsid()
    # As at a terminal, also when the tests run in the background.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    signal.alarm(TIME_LIMIT_SECONDS)
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(os.open(job[name], os.O_RDWR), descriptor)
    os.chdir(job["cwd"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.argv = ["plan-to-pr", *job["args"]]
    if job["steps"] or job["fault"]:
        sys.addaudithook(FAULTS["step_hook"](job["steps"], job["fault"] or {}))
    try:
        main()
    except SystemExit as end:
        sys.audit("exit")
        return end.code or 0
    return 99


def forked(work):
    """Its exit code, or the negative number of the signal that ended it."""
    if (child := os.fork()) == 0:
        code = 99
        try:
            code = work()
        except BaseException:
            traceback.print_exc()
        finally:
            with suppress(OSError):
                sys.stdout.flush()
                sys.stderr.flush()
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def answer(job):
    work, fault = partial(run, job), job["fault"] or {}
    if fault.keys() & {"fill", "read_only"}:
        work = partial(FAULTS["on_own_mounts"], fault, partial(forked, work))
    os.write(1, b"%d\n" % forked(work))


def second_launcher():
    """The pipe that takes its jobs. It answers on our own stdout."""
    reader, writer = os.pipe()
    if os.fork():
        os.close(reader)
        return os.fdopen(writer, "w", buffering=1)
    os.close(writer)
    for job in map(json.loads, os.fdopen(reader)):
        for name in sdks_for(job):
            # The run itself then reports it.
            with suppress(Exception):
                importlib.import_module(name)
        gc.freeze()
        answer(job)
    os._exit(0)


if __name__ == "__main__":
    preload()
    gc.freeze()
    with_sdks = second_launcher()
    for line in os.fdopen(os.dup(0)):
        if sdks_for(job := json.loads(line)):
            with_sdks.write(line)
        else:
            answer(job)
    with_sdks.close()
    os.wait()
