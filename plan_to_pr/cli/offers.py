"""The values that Tab offers for a flag or an argument."""

import re
from pathlib import Path
from typing import Any

import typer

# bash puts a value on the command line unquoted.
_INERT_VALUE = re.compile(r"\w[\w./+@-]*")

Offers = list[tuple[str, str]]


def plans(context: typer.Context) -> Offers:
    return _offer(context, "plan_ids")


def branches(context: typer.Context) -> Offers:
    return _offer(context, "branches")


def bases(context: typer.Context) -> Offers:
    return _offer(context, "bases")


def tickets(context: typer.Context) -> Offers:
    return _offer(context, "tickets", _given(context, "plan_id"))


def tasks(context: typer.Context) -> Offers:
    return _offer(context, "tasks", _given(context, "plan_id"))


def state_files(context: typer.Context) -> Offers:
    return _offer(context, "state_files")


def all_gates(context: typer.Context) -> Offers:
    return _offer(context, "gates", False) + _offer(context, "gates", True)


def tested_gates(context: typer.Context) -> Offers:
    return _offer(context, "gates", bool(_given(context, "builtin")))


def cases(context: typer.Context, incomplete: str) -> Offers:
    if "/" not in incomplete:
        return tested_gates(context)
    return _offer(context, "cases", bool(_given(context, "builtin")))


def schedulers() -> list[str]:
    return ["github", "gitlab", "cron"]


def shells() -> list[str]:
    return ["bash", "zsh", "fish"]


def _given(context: typer.Context, flag: str) -> Any:
    """After the command, or before it."""
    return context.params.get(flag) or context.find_root().params.get(flag)


def _offer(context: typer.Context, kind: str, *arguments: object) -> Offers:
    from plan_to_pr.core.text import one_line, shorten
    from plan_to_pr.pipeline.tools import known_names

    try:
        folder = Path(_given(context, "repo") or "").expanduser()
        found: dict[str, str] = getattr(known_names, kind)(folder, *arguments)
    except Exception:
        # In the middle of a line is no place to complain; the command itself will.
        return []
    return [
        (value, shorten(one_line(about), 80))
        for value, about in found.items()
        if _INERT_VALUE.fullmatch(value)
    ]
