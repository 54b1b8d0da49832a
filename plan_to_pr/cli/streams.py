"""Output that cannot be written, as to a closed pipe or terminal, never stops work half-way."""

import io
import sys
from typing import Any


class Sink(io.FileIO):
    """After its first error it drops what it is given."""

    error: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.error is None:
            try:
                return super().write(data)
            except OSError as error:
                self.error = error
        return len(data)


def guard(name: str) -> Sink | None:
    """Puts a sink under `sys.stdout` or `sys.stderr`, unless that is no file."""
    stream = getattr(sys, name)
    try:
        sink = Sink(stream.fileno(), "w", closefd=False)
    except (AttributeError, OSError):
        return None
    stream.flush()
    guarded = io.TextIOWrapper(io.BufferedWriter(sink), stream.encoding, line_buffering=True)
    setattr(sys, name, guarded)
    return sink
