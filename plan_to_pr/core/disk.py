"""A disk that is full or read-only is named as such, and never blamed on the model's work."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plan_to_pr.core.errors import UsageError

# A program that failed has often removed what it was writing.
_LITTLE_BYTES = 1 << 20
_AGAIN = "then run the same command again; finished work is kept."
_FREE = f"Free some space on that disk, {_AGAIN}"
_WRITABLE = f"Make it writable (XDG_CACHE_HOME moves the cache), {_AGAIN}"
_NEXT_STEPS = {errno.ENOSPC: _FREE, errno.EDQUOT: _FREE, errno.EROFS: _WRITABLE}


class DiskTrouble(UsageError):
    def __init__(self, error: OSError) -> None:
        where, next_step = error.filename, _NEXT_STEPS.get(error.errno or 0)
        if next_step and not where:
            where = "the repository, the cache folder or the temporary folder"
        super().__init__(
            f"{error.strerror}: {where}." if where else f"{error.strerror}.",
            next_step or f"See to the path or its permissions, {_AGAIN}",
        )


def _trouble(number: int, where: Path | str) -> DiskTrouble:
    return DiskTrouble(OSError(number, os.strerror(number), where))


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    """The error of a write to an open file names no path by itself."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def require_room(*folders: Path | str, least_bytes: int = _LITTLE_BYTES) -> None:
    for folder in filter(os.path.isdir, folders):
        disk = os.statvfs(folder)
        blocks = disk.f_bavail if os.geteuid() else disk.f_bfree
        # Some network disks give no figures at all.
        if (disk.f_blocks and blocks * disk.f_frsize < least_bytes) or (
            disk.f_files and not disk.f_ffree
        ):
            raise _trouble(errno.ENOSPC, folder)


def require_writable(folder: Path) -> None:
    if os.statvfs(folder).f_flag & os.ST_RDONLY:
        raise _trouble(errno.EROFS, folder)
    if not os.access(folder, os.W_OK):
        raise _trouble(errno.EACCES, folder)
    require_room(folder)


def blame_the_disk(complaint: str, *folders: Path) -> None:
    """For git, which gives the cause of a failed write only at times. Raises if it was the disk."""
    own = [line for line in complaint.splitlines() if not line.startswith("remote:")]
    if any(re.search("writ|creat|lock|space", line) for line in own):
        require_room(*folders)
    for line in own:
        for number in _NEXT_STEPS:
            if os.strerror(number) in line:
                raise _trouble(number, f"{folders[0]} (git says: {line})")
