"""Our ticket states as a board's labels, lists or statuses."""

import re
from dataclasses import dataclass
from typing import get_args

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.records import TicketState
from plan_to_pr.core.service_config import BoardConfig, StateNames

from .items import Item

STATES: tuple[TicketState, ...] = get_args(TicketState)
_LABELLED: tuple[TicketState, ...] = ("in progress", "in review", "failed")
_USUAL_NAMES: dict[TicketState, tuple[str, ...]] = {
    "to do": ("todo", "ready", "upnext", "next", "backlog", "open", "new"),
    "in progress": ("inprogress", "doing", "active", "indevelopment", "started", "wip"),
    "in review": ("inreview", "review", "codereview", "readyforreview", "testing", "qa"),
    "failed": ("failed", "blocked", "stuck", "onhold"),
    "done": ("done", "complete", "completed", "closed", "shipped", "finished"),
}


@dataclass(frozen=True)
class Column:
    id: str
    name: str
    # What the service itself says that it is for.
    meaning: TicketState | None = None


def _state_labels(names: StateNames) -> dict[TicketState, str | None]:
    labels = {each: names.name_for(each) for each in STATES}
    return labels | {each: each for each in _LABELLED if labels[each] is None}


def sets_labels(config: BoardConfig) -> bool:
    """Anyone who can read a repository may file an issue there, but not label it."""
    return any((*config.labels, *_state_labels(config.states).values()))


def label_changes(item: Item, state: TicketState, names: StateNames) -> tuple[list[str], list[str]]:
    """The labels to add, and those of our other states to remove."""
    labels = _state_labels(names)
    wanted = labels[state] or ""
    stale = {name.casefold() for name in labels.values() if name} - {wanted.casefold()}
    add = item.lacking([wanted]) if wanted else []
    return add, [label for label in item.labels if label.casefold() in stale]


def map_columns(columns: list[Column], names: StateNames) -> dict[TicketState, Column]:
    if not columns:
        raise UsageError("The board has no list to put tickets in.", "Add one, such as To Do.")
    mapped = {state: _column(columns, state, names.name_for(state)) for state in STATES}
    mapped["to do"] = mapped["to do"] or columns[0]
    return {state: column for state, column in mapped.items() if column}


def _column(columns: list[Column], state: TicketState, name: str | None) -> Column | None:
    by_name = {_bare(column.name): column for column in reversed(columns)}
    if name is None:
        usual = (by_name[name] for name in _USUAL_NAMES.get(state, ()) if name in by_name)
        return next(usual, None) or next((c for c in columns if c.meaning == state), None)
    if name and _bare(name) not in by_name:
        raise UsageError(
            f"The board has no list or status named {name!r}.",
            f"Set board.states.{state.replace(' ', '_')} to one of: "
            f"{', '.join(column.name for column in columns)}.",
        )
    return by_name[_bare(name)] if name else None


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()) or name
