"""Someone who has only hooks: no model, no config, and a space in the repository's path."""

import json

GATES = ".plan-to-pr/gates"
PLACE = ".claude/settings.json:PreToolUse(Bash)"
RUNNER = "my hooks/no-drop.sh"
NO_DROP = """#!/bin/bash
# exit 2 here is a comment, and so is [ -z "$x" ]
read -r input
if [[ $input == *"DROP TABLE"* ]]; then
  echo "no DROP; this is not exit 1" >&2
  exit 2
fi
"""


def event(command):
    return json.dumps({"tool_name": "Bash", "tool_input": {"command": command}})


def manifest(*commands, matcher="Bash"):
    entries = [{"type": "command", "command": command} for command in commands]
    return json.dumps({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": entries}]}})


class Hooks:
    def __init__(self, world):
        self.world, self.gates = world, {}
        world.repo = world.repo.rename(world.folder / "my repo")
        world.env = {k: v for k, v in world.env.items() if not k.startswith("PLAN_TO_PR_")}
        self.root = world.repo

    def run(self, *args, **options):
        return self.world.run("gates", *args, **options)

    def json(self, *args, **options):
        return self.run(*args, "--json", **options).json

    def script(self, path, text):
        self.world.write({path: text})
        (self.root / path).chmod(0o755)

    def gate(self, name, runner, text=None, **entry):
        if text is not None:
            self.script(runner, text)
        trigger = {"kind": "exec", "where": ["pipeline:task"]}
        self.gates[name] = {"runner": runner, "trigger": trigger, **entry}
        self.save("registry.json", gates=self.gates)

    def save(self, name, **content):
        self.world.write({f"{GATES}/{name}": json.dumps({"version": 1, **content})})

    def case(self, name, stdin=None, **facts):
        facts = {"exit": 0, "reason": f"The rule of {name}.", "stdin.json": stdin, **facts}
        files = {f"{GATES}/cases/{name}/{k}": f"{v}\n" for k, v in facts.items() if v is not None}
        self.world.write(files)

    def no_drop(self, text=NO_DROP, **entry):
        """A sound gate: armed, with a case that bites and one that passes."""
        entry = {"trigger": {"kind": "exec", "where": [PLACE]}, "posture": "block", **entry}
        self.gate("no-drop", RUNNER, text, **{"cases": ["no-drop/blocks"], **entry})
        self.world.write({".claude/settings.json": manifest(f'"$CLAUDE_PROJECT_DIR/{RUNNER}"')})
        self.case("no-drop/blocks", event("DROP TABLE a"), exit=2, stderr="no DROP")
        self.case("no-drop/allows", event("ls"))
        return self

    def survivors(self, *args, expect=1):
        found = self.json("mutate", *args, expect=expect)["survivors"]
        return [(survivor["operator"], survivor["snippet"], survivor["line"]) for survivor in found]

    def snapshot(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}
