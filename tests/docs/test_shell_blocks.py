"""Each page's shell blocks are run, in order, in a repository that is prepared for that page.

A block that cannot run here says why in the line above it: `<!-- not run: REASON -->`.
"""

import json
import os
import re
import shlex
import subprocess

import pytest

from tests.docs.pages import PAGES, SHELL_LANGUAGES, name_of
from tests.phases.terminal import at_a_terminal
from tests.support import replies
from tests.support.tools import require_tool

# Hands the call to `world.run`, which is the real program without its start-up time.
RELAY = """
plan-to-pr() {{
    printf '%s\\0' "$PWD" "$@" > {folder}/call; env -0 > {folder}/variables
    echo >&{calls}; read -r code <&{answers}; cat {folder}/stdout; return "$code"
}}
"""
NO_DROP = """#!/bin/sh
if grep -q 'DROP TABLE'; then
    echo 'DROP is not allowed' >&2
    exit 2
fi
"""


def a_model_with_a_plan(world):
    world.model.will_say("plan", replies.plan(replies.ticket("T1", NEW_FILE)))
    world.model.will_say("code T1.1", replies.file("new.py", "NEW = 1\n"))


def a_failed_task(world):
    world.approved(replies.ticket("T1", NEW_FILE, replies.task("T1.2", modify=["calc.py"])))
    world.run("execute", expect=1)
    world.env["EDITOR"] = "sed -i s/sub/subtract/"
    return {"BRANCH": world.branch(), "FILE": "calc.py"}


def a_pushed_plan(world):
    world.add_origin()
    world.configure(forge__push="true")
    world.write({"backlog.csv": "request\nAdd another feature\n"})
    world.planned()


def an_armed_hook(world):
    hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": "hooks/no-drop.sh"}]}
    manifest = json.dumps({"hooks": {"PreToolUse": [hook]}})
    world.write({".claude/settings.json": manifest, "hooks/no-drop.sh": NO_DROP})
    (world.repo / "hooks/no-drop.sh").chmod(0o755)


NEW_FILE = replies.task("T1.1", create=["new.py"])
# Each may give values for the page's placeholders.
PREPARE = {
    "commands.md": a_failed_task,
    "harness.md": an_armed_hook,
    "scheduling.md": a_pushed_plan,
    "state.md": a_pushed_plan,
}


def runnable(page):
    return [block for block in page.blocks(*SHELL_LANGUAGES) if not block.why_not_run]


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=name_of)
def test_the_commands_work_as_written(world, page):
    script = "\n".join(block.script for block in runnable(page))
    outside = re.findall(r"(?m)\w+://\S+|^\S*\b(?:make|pipx?|python3?|pytest) .*", script)
    assert outside == [], "Put `<!-- not run: REASON -->` above a block that needs the outside."
    if "jq " in script:
        require_tool("jq", install="apt-get install jq")
    values = PREPARE.get(name_of(page), a_model_with_a_plan)(world) or {}
    if re.search(r"\bID\b", script):
        values["ID"] = getattr(world, "plan_id", None) or world.approved().plan_id

    filled = re.sub(r"\b[A-Z]+\b", lambda word: values.get(word[0], word[0]), script)
    code, log = run_script(world, filled)

    assert code == 0, log


def test_a_block_stops_at_a_failing_command(world):
    code, log = run_script(world, "plan-to-pr show | cat\necho reached")

    assert (code, "reached" in log) == (2, False)


def run_script(world, script):
    (calls, calling), (answered, answers) = os.pipe(), os.pipe()
    relay = RELAY.format(folder=shlex.quote(str(world.folder)), calls=calling, answers=answered)
    log = world.folder / "script.log"
    with log.open("w") as output, open(calls) as requests, open(answers, "w") as codes:  # noqa: PTH123
        shell = subprocess.Popen(
            ["bash", "-eo", "pipefail", "-c", relay + script],
            cwd=world.repo,
            env=world.environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=(calling, answered),
        )
        os.close(calling)
        os.close(answered)
        for _ in requests:
            print(answer_call(world), file=codes, flush=True)
    return shell.wait(), log.read_text() + (world.folder / "stderr").read_text()


def answer_call(world):
    folder, *args = (world.folder / "call").read_text().split("\0")[:-1]
    if "approve" in args and "--yes" not in args:
        return at_a_terminal(world, *args, answers=[("[a/r/N]", "a\n")])[0]
    variables = (world.folder / "variables").read_text().split("\0")[:-1]
    env = dict(variable.split("=", 1) for variable in variables)
    return world.run(*args, cwd=folder, env=env, expect=None).code
