"""What a target is, and what most of them need."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# Values that are wrong almost anywhere, in JSON, TOML and YAML alike.
ODD_VALUES = (
    *("null", "true", "[]", "{}", '""', '" "', "0", "-1", "1.5", "1e999", "NaN", "[[1]]", '["a"]'),
    *('{"a":1}', '"\\ud800"', '"\\u0000"', '"\\u001b[1m"', '"../x"', '"/x"', '"."', '"é"', '"\'"'),
    *(
        "9" * 30,
        "9" * 4400,
        "[" * 1100,
        f'"{"a" * 300}"',
        "\ufeff",
        "\r\n",
        "\x1b[0m",
        "\0",
        "\xa0",
    ),
)


@dataclass(frozen=True)
class Target:
    # Takes the input and a scratch folder of its own. Whatever it raises is a finding.
    check: Callable[[bytes, Path], None]
    seeds: Sequence[str]
    words: Sequence[str]


def saved(path: Path, data: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def as_text(data: bytes) -> str:
    return data.decode(errors="replace")


def as_windows_saves(data: bytes) -> bytes | None:
    """The same text as UTF-16 with CRLF. None if `data` is not plain UTF-8 with LF."""
    text = as_text(data)
    if any(odd in text for odd in "\ufffd\ufeff\r\0") or data.startswith(b"PK"):
        return None
    return text.replace("\n", "\r\n").encode("utf-16")
