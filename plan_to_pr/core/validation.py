"""Pydantic's findings, in words that name the field."""

from pydantic import ValidationError

_MOST_SHOWN = 12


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
