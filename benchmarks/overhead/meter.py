"""python meter.py RESULT COMMAND...

Runs the command, and writes what its whole process tree used to RESULT. Linux only.
It is a small process of its own, since a child's peak memory starts at its parent's.
"""

import ctypes
import json
import os
import re
import resource
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def descendants(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            found += map(int, (thread / "children").read_text().split())
    return found + [below for child in found for below in descendants(child)]


def proportional_kb(pid: int) -> int:
    with suppress(OSError):
        if match := re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()):
            return int(match[1])
    return 0


def watch_memory(held: list[int]) -> None:
    """A sum must last for two samples: until it execs, a child shows its parent's pages again."""
    before = 0
    while True:
        tree = descendants(os.getpid())
        # The kernel knows the peak of a single process.
        now = sum(map(proportional_kb, tree)) if len(tree) > 1 else 0
        held.append(min(before, now))
        before = now
        time.sleep(0.05)


def main(result: str, command: list[str]) -> int:
    # Or the CPU of what nobody waits for, such as all that runs in a sandbox, would be lost.
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("This system cannot account for a process tree.")
    held: list[int] = []
    started = time.monotonic()
    pid = os.posix_spawnp(command[0], command, os.environ)
    threading.Thread(target=watch_memory, args=[held], daemon=True).start()
    _, status = os.waitpid(pid, 0)
    wall = time.monotonic() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = max(used.ru_maxrss, *held, 0) * 1024 / 1e6
    figures = {"cpu": used.ru_utime + used.ru_stime, "wall": wall, "memory": megabytes}
    Path(result).write_text(json.dumps(figures))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
