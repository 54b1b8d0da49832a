"""Writes that a kill cannot tear."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from plan_to_pr.core.disk import writing_to


def write_atomically(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not mkstemp, whose files only their owner can read.
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with writing_to(path), temporary.open("xb") as file:
            if path.is_file():
                os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise


def remove_half_written(folder: Path) -> None:
    """What a kill left of such writes. Only for a folder that the caller holds the lock on."""
    for temporary in folder.rglob(".*.????????.tmp"):
        temporary.unlink(missing_ok=True)
