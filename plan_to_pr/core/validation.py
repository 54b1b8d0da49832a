"""Around Pydantic: keys as people spell them, and findings in words that name the field."""

import re
from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

_MOST_SHOWN = 12
# The surrogates left out stand for a variable's or a file name's odd bytes.
_UNUSABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")


def respelled(data: Any, known: Collection[str]) -> Any:
    """`Depends-On` is `depends_on`, unless that is there too."""
    if not isinstance(data, dict) or all(key in known for key in data):
        return data
    found = {}
    for key, value in data.items():
        plain = key.strip().lower().replace("-", "_").replace(" ", "_")
        is_free = plain in known and plain not in data and plain not in found
        found[plain if is_free else key] = value
    return found


def usable_text(value: Any) -> Any:
    """An escape can spell what no program or path can be given."""
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str) and (found := _UNUSABLE.search(item)):
            raise ValueError(f"must not hold the character {found[0]!a}")
    return value


def describe_invalid(error: ValidationError) -> str:
    lines = []
    for item in error.errors(include_url=False, include_input=False)[:_MOST_SHOWN]:
        where = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in item["loc"])
        what = item["msg"].removeprefix("Value error, ")
        if item["type"] == "extra_forbidden":
            what = "unknown key"
        lines.append(f"{where.lstrip('.')}: {what}" if where else what)
    if error.error_count() > _MOST_SHOWN:
        lines.append(f"and {error.error_count() - _MOST_SHOWN} more")
    return "; ".join(lines)
