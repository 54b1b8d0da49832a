"""Accepted mutants. An entry names code, never a place, and covers one mutant."""

import datetime
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from plan_to_pr.gates.registry import Registry, RepoPath
from plan_to_pr.gates.saved_json import AnyCase, Edited, read_saved
from plan_to_pr.harness.mutants import Mutant, squeezed

_Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Declaration(Edited):
    runner: RepoPath
    operator: Annotated[_Filled, AnyCase]
    snippet: _Filled
    within: str | None = None
    # Only to say that the code has moved, and to choose between twins.
    line: int | None = None
    kind: _Filled = Field(alias="class")
    reason: _Filled
    date: datetime.date

    @field_validator("date", mode="before")
    @classmethod
    def _year_first(cls, value: object) -> datetime.date:
        try:
            return datetime.datetime.fromisoformat(str(value).strip().replace("/", "-")).date()
        except ValueError:
            raise ValueError(f"write {value!r} as YYYY-MM-DD") from None

    def names(self, mutant: Mutant) -> bool:
        return (
            (self.runner, self.operator) == (mutant.runner, mutant.operator)
            and squeezed(self.snippet) in (mutant.snippet, squeezed(mutant.lines[0]))
            and (self.within is None or squeezed(self.within) == mutant.within)
        )


class _SurvivorsFile(Edited):
    version: Literal[1]
    survivors: tuple[Declaration, ...]


def read_declarations(registry: Registry) -> Sequence[Declaration]:
    path = registry.folder / "survivors.json"
    return read_saved(path, _SurvivorsFile).survivors if path.exists() else ()


def pair_up(
    declarations: Sequence[Declaration], survivors: Sequence[Mutant], others: Sequence[Mutant]
) -> dict[int, Mutant]:
    """The survivor that each declaration covers, by its index. The closest fits choose first."""
    fits = [
        (entry.within is None, abs((entry.line or 0) - mutant.line), index, place)
        for index, entry in enumerate(declarations)
        for place, mutant in enumerate(survivors)
        if entry.names(mutant) and not _may_mean_another(entry, mutant, others)
    ]
    places: dict[int, int] = {}
    for *_, index, place in sorted(fits):
        if index not in places and place not in places.values():
            places[index] = place
    return {index: survivors[place] for index, place in places.items()}


def _may_mean_another(entry: Declaration, survivor: Mutant, others: Sequence[Mutant]) -> bool:
    """Without `within`, only its line tells an entry's code from a twin that did not survive."""
    if entry.within is not None:
        return False
    line, twins = entry.line, filter(entry.names, others)
    return any(line is None or abs(t.line - line) <= abs(survivor.line - line) for t in twins)


def draft_entry(mutant: Mutant) -> dict[str, object]:
    """It is refused until its class and reason are filled in."""
    keys = ("runner", "operator", "snippet", "within", "line")
    blanks = {"class": "", "reason": "", "date": datetime.date.today().isoformat()}
    return {key: getattr(mutant, key) for key in keys} | blanks
