"""What differs between two versions of a plan, in words."""

from collections.abc import Collection, Iterator
from typing import Any

from pydantic import ValidationError

from plan_to_pr.core.records import Destination

Fields = dict[str, Any]


def changes_between(old: Fields, new: Fields, finished: Collection[str] = ()) -> list[str]:
    """Both are a plan's approved fields. `old` comes from a file, so its shape is not trusted."""
    try:
        return list(_changes(old, new, finished))
    except (KeyError, TypeError, AttributeError, ValidationError):
        return ["the earlier version cannot be read, so read the whole plan"]


def _changes(old: Fields, new: Fields, finished: Collection[str]) -> Iterator[str]:
    before, after = _items(old), _items(new)
    for name, fields in after.items():
        if name not in before:
            yield f"{name} is new: {fields['title']}"
            continue
        for key, value in fields.items():
            if value != before[name][key]:
                note = " (it is finished, and stays as it was built)" if name in finished else ""
                label = f"{name} {key.replace('_', ' ')}".strip()
                yield f"{label}: {_difference(before[name][key], value)}{note}"
    for name, fields in before.items():
        if name not in after:
            yield f"{name} is dropped: {fields['title']}"
    if [name for name in before if name in after] != [name for name in after if name in before]:
        yield "the order of tickets or tasks has changed"


def _items(plan: Fields) -> dict[str, Fields]:
    """The plan itself, its tickets and its tasks, each flat and by id."""
    destination = Destination.model_validate(plan["destination"]).describe()
    items = {"": {**_without(plan, "tickets"), "destination": destination}}
    for ticket in plan["tickets"]:
        items[ticket["id"]] = _without(ticket, "tasks")
        items |= {task["id"]: {**task, "ticket": ticket["id"]} for task in ticket["tasks"]}
    return items


def _without(fields: Fields, key: str) -> Fields:
    return {name: value for name, value in fields.items() if name != key}


def _difference(old: Any, new: Any) -> str:
    if isinstance(new, list):
        parts = [f'added "{item}"' for item in new if item not in old]
        parts += [f'removed "{item}"' for item in old if item not in new]
        return ", ".join(parts) or "reordered"
    return f'"{old or "none"}" is now "{new or "none"}"'
