"""A model for the `command` provider that answers from files and keeps every prompt."""

import json
from dataclasses import dataclass
from pathlib import Path

# A step's replies are served in order, and the last one repeats.
SCRIPT = """#!/bin/sh
cd "${0%/*}"
step=$PLAN_TO_PR_STAGE${PLAN_TO_PR_TICKET:+ ${PLAN_TO_PR_TASK:-$PLAN_TO_PR_TICKET}}
n=1; while [ -e "prompts/$step.$n" ]; do n=$((n + 1)); done
cat > "prompts/$step.$n"
echo "$step" >> calls
[ -e "hooks/$step" ] && . "./hooks/$step"
while [ $n -gt 0 ] && [ ! -e "replies/$step.$n" ]; do n=$((n - 1)); done
[ $n -gt 0 ] && exec cat "replies/$step.$n"
[ $PLAN_TO_PR_STAGE = discover ] && exec echo '{"read": []}'
echo "no scripted reply for $step" >&2; exit 9
"""


@dataclass
class ScriptedModel:
    """A step is named `plan`, `revise`, `discover T1`, `code T1.1` or `repair T1.1`."""

    folder: Path

    def install(self):
        for name in ("prompts", "replies", "hooks"):
            (self.folder / name).mkdir(parents=True)
        (self.folder / "calls").touch()
        self.program.write_text(SCRIPT)
        self.program.chmod(0o755)

    @property
    def program(self):
        return self.folder / "model"

    def will_say(self, step, *replies):
        """From its next call on. A reply is text, bytes or JSON data."""
        asked = len(self.prompts(step))
        for stale in self.folder.glob(f"replies/{step}.*"):
            stale.unlink()
        for number, reply in enumerate(replies, start=asked + 1):
            text = json.dumps(reply) if isinstance(reply, dict) else reply
            raw = text.encode() if isinstance(text, str) else text
            (self.folder / "replies" / f"{step}.{number}").write_bytes(raw)

    def before_answering(self, step, shell_code):
        (self.folder / "hooks" / step).write_text(shell_code + "\n")

    @property
    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def prompts(self, step):
        files = self.folder.glob(f"prompts/{step}.*")
        return [f.read_text() for f in sorted(files, key=lambda f: int(f.suffix[1:]))]

    def all_prompts(self):
        return "\n".join(file.read_text() for file in self.folder.glob("prompts/*"))
