"""What the launcher can do to a run. A step is a program started, a file changed or a request.

| A job's `fault` has | Meaning                                                            |
|---------------------|--------------------------------------------------------------------|
| `at`, `after`       | strike before the step of that number, or after the first to match |
| `signal`            | what the process group gets then                                   |
| `fill`              | folders on small disks of their own, which are filled then         |
| `read_only`         | folders that are mounted so for the whole run                      |
| `watch`             | paths whose state is logged with each step                         |
"""

import ctypes
import hashlib
import itertools
import json
import os
import re
import subprocess
import threading
from pathlib import Path

FILE_EVENTS = ("os.rename", "os.remove", "os.truncate", "os.mkdir", "shutil.rmtree")
REQUEST_LINE = re.compile(rb"[A-Z]{3,6} /\S*")
# An object that no ref names, a cache, a temporary file or a lock makes no state of its own.
NOT_STATE = re.compile(r"objects|logs|index|remotes|scratch|tools|.*(HEAD|\.tmp|\.lock|\.runs)")
DISK_BYTES = 16 << 20
NEW_USER_AND_MOUNTS = 0x10000000 | 0x20000


def describe_step(event, arguments):
    if event == "subprocess.Popen":
        return "run " + " ".join(map(str, arguments[1]))
    if event in ("socket.connect", "exit"):
        return event
    if event == "http.client.send" and isinstance(arguments[1], bytes):
        return (line := REQUEST_LINE.match(arguments[1])) and line[0].decode()
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    # Neither a pipe, nor each file of a folder that is being removed.
    if (writes or event in FILE_EVENTS) and str(arguments[0]).startswith("/"):
        return f"{'write' if writes else event} {arguments[0]}"
    return None


def files_under(path):
    if Path(path).is_file():
        yield path
    for folder, folders, files in os.walk(path):
        folders[:] = sorted(itertools.filterfalse(NOT_STATE.fullmatch, folders))
        yield from (f"{folder}/{name}" for name in sorted(files) if not NOT_STATE.fullmatch(name))


def state_of(paths):
    state = hashlib.sha1()
    for name in itertools.chain.from_iterable(map(files_under, paths)):
        # A renewal leaves the lease as it was: held.
        content = b"" if name.endswith("/lease") else Path(name).read_bytes()
        state.update(os.fsencode(name) + content)
    return state.hexdigest()


def step_hook(log_path, fault):
    log = os.open(log_path or os.devnull, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)
    numbers, due, busy = itertools.count(1), fault.get("at"), threading.local()

    def hook(event, arguments):
        nonlocal due
        if getattr(busy, "now", False) or not (step := describe_step(event, arguments)):
            return
        number, busy.now = next(numbers), True
        try:
            entry = {"step": step, "state": "watch" in fault and state_of(fault["watch"])}
            os.write(log, json.dumps(entry | {"struck": number == due}).encode() + b"\n")
            if number == due:
                strike(fault)
            elif not due and "after" in fault and re.search(fault["after"], step):
                due = number + 1
        finally:
            busy.now = False

    return hook


def strike(fault):
    for folder in fault.get("fill", ()):
        disk = os.statvfs(folder)
        assert disk.f_blocks * disk.f_frsize == DISK_BYTES, "only our own small disks are filled"
        # It has no name, and keeps its space until the run ends.
        filler = os.open(folder, os.O_TMPFILE | os.O_WRONLY)
        os.posix_fallocate(filler, 0, disk.f_bavail * disk.f_frsize)
    if "signal" in fault:
        os.killpg(0, fault["signal"])


def on_own_mounts(fault, run):
    """In a private namespace. What the run leaves on a small disk is copied back."""
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(NEW_USER_AND_MOUNTS):
        raise OSError(ctypes.get_errno(), "no private mount namespace")
    maps = {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"}
    for name, text in maps.items():
        Path("/proc/self", name).write_text(text)
    for folder in fault.get("read_only", ()):
        shell('mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"', folder)
    for folder in fault.get("fill", ()):
        mount = f'mount -t tmpfs -o size={DISK_BYTES} small "$0"'
        shell(f'mv "$0" "$0.was" && mkdir "$0" && {mount} && cp -a "$0.was/." "$0"', folder)
    code = run()
    for folder in fault.get("fill", ()):
        keep = 'rm -rf "$0.was" && cp -a "$0" "$0.was"'
        shell(f'{keep} && umount -l "$0" && rmdir "$0" && mv "$0.was" "$0"', folder)
    return code


def shell(script, folder):
    subprocess.run(["sh", "-c", script, folder], check=True)
