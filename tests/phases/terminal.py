"""The installed program at a pseudo-terminal."""

import os
import pty
import re
import select
import subprocess
from contextlib import suppress

PATIENCE_SECONDS = 120


def at_a_terminal(world, *args, answers=(), columns=80):
    """Gives the exit code and the text. An answer is (prompt, text or a function that gives it)."""
    return converse(world, ["plan-to-pr", *args], answers, columns)


def converse(world, command, answers, columns=200, first=""):
    """Any program, with `first` typed at once."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", *command],
        cwd=world.repo,
        env=world.environment({"TERM": "xterm", "COLUMNS": columns}),
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
    )
    os.close(theirs)
    os.write(ours, first.encode())
    answers, seen, answered = list(answers), b"", 0
    try:
        # Linux reports the other end's closing as an error.
        with suppress(OSError):
            while select.select([ours], [], [], PATIENCE_SECONDS)[0]:
                if not (chunk := os.read(ours, 65536)):
                    break
                seen += chunk
                if answers and answers[0][0].encode() in seen[answered:]:
                    answer, answered = answers.pop(0)[1], len(seen)
                    os.write(ours, (answer() if callable(answer) else answer).encode())
        code = process.wait(PATIENCE_SECONDS)
    finally:
        process.kill()
        os.close(ours)
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", seen.decode()).replace("\r\n", "\n")
    assert not answers, f"never asked {answers[0][0]}:\n{text}"
    return code, text
