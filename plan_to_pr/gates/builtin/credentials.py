"""secrets: a change brings no new credential. What it reports never quotes one."""

import re
from collections.abc import Iterator

from plan_to_pr.core.secrets import credentials_in
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.files import LARGEST_FILE_READ
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_change

_PLAINLY_FAKE = re.compile(r"EXAMPLE$|(\w)\1{9}$")


def judge(change: Change) -> Iterator[Finding]:
    for path in change.written:
        if change.after.size(path) > LARGEST_FILE_READ:
            yield Finding(f"{path} is too large to search", path, "uncertain")
        text = change.after.text(path)
        for value in credentials_in(f"{path}\n{text}"):
            is_old = any(value in change.before.text(other) for other in change.paths)
            if not (is_old or _PLAINLY_FAKE.search(value)):
                line = text.count("\n", 0, max(text.find(value), 0)) + 1
                advice = "read it from the environment, or use a short, plainly fake value"
                yield Finding(f"{path}:{line} holds a new credential: {advice}", path)


if __name__ == "__main__":
    run_on_change(judge)
