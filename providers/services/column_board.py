"""A board whose tickets move between lists or statuses."""

from abc import abstractmethod
from functools import cached_property

from plan_to_pr.core.records import TicketState

from .board import RemoteBoard
from .states import Column, map_columns


class ColumnBoard(RemoteBoard):
    @cached_property
    def mapped(self) -> dict[TicketState, Column]:
        return map_columns(self.all_columns(), self.config.states)

    def columns(self) -> dict[TicketState, str]:
        return {state: column.name for state, column in self.mapped.items()}

    def described(self, board: str) -> str:
        return f"{board}; " + ", ".join(f"{s}: {name}" for s, name in self.columns().items())

    @abstractmethod
    def all_columns(self) -> list[Column]: ...
