"""A probe's accusations, the labels that someone gives them, and the precision that follows."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.text import digest
from plan_to_pr.gates.registry import Posture
from plan_to_pr.gates.saved_json import AnyCase, Edited, read_saved
from plan_to_pr.harness.history import UNITS, Unit

_SYNONYMS = {
    **dict.fromkeys(("true", "yes", "tp"), "right"),
    **dict.fromkeys(("false", "no", "fp"), "wrong"),
    **dict.fromkeys(("unsure", "?"), "uncertain"),
}


def _label(value: object) -> str:
    word = str(value).strip().lower()
    return _SYNONYMS.get(word, word)


class Accusation(Edited):
    # Is the gate right to object to this change?
    label: Annotated[Literal["", "right", "wrong", "uncertain"], BeforeValidator(_label)] = ""
    note: str = ""
    units: tuple[Annotated[Unit, AnyCase], ...]
    base: str
    head: str
    subject: str = ""
    accusation: str = ""


class Thresholds(Edited):
    warn: float = Field(ge=0, le=1)
    block: float = Field(ge=0, le=1)
    recorded: str
    seal: str = ""

    def sealed(self) -> "Thresholds":
        """An edit made once the results are known is then noticed."""
        seal = digest([round(self.warn * 1000), round(self.block * 1000)])[:16]
        return self.model_copy(update={"seal": seal})


class Runs(Edited):
    replayed: int = 0
    uncertain: int = 0
    broken: int = 0


class Triage(Edited):
    version: Literal[1]
    gate: str
    thresholds: Thresholds
    # The newest commit that was replayed. Empty until a replay has finished.
    tip: str = ""
    runs: dict[Unit, Runs] = Field(default_factory=dict)
    first_breakage: str = ""
    accusations: tuple[Accusation, ...] = ()

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(self.model_dump(), indent=2, ensure_ascii=False) + "\n")


def read_triage(path: Path, gate: str) -> Triage:
    triage = read_saved(path, Triage)
    if triage.gate != gate:
        raise UsageError(f"{path} is about {triage.gate}.", "Name another file with --triage.")
    if triage.thresholds != triage.thresholds.sealed():
        raise UsageError(
            f"The thresholds in {path} were changed after they were recorded.",
            "Put them back, or delete the file to start a new probe.",
        )
    return triage


@dataclass(frozen=True)
class Precision:
    replayed: int
    accusations: int
    right: int
    wrong: int
    uncertain: int
    unlabelled: int
    # Right, of right and wrong, with its 95% Wilson interval. None until all are labelled.
    precision: float | None
    interval: tuple[float, float] | None
    uncertain_share: float | None
    # Runs in which the gate itself could not tell, or broke.
    uncertain_runs: int
    broken_runs: int
    deserves: Posture | None


def precision_by_unit(triage: Triage) -> dict[Unit, Precision]:
    return {unit: _precision(triage, unit) for unit in UNITS}


def _precision(triage: Triage, unit: Unit) -> Precision:
    labels = [accusation.label for accusation in triage.accusations if unit in accusation.units]
    right, wrong = labels.count("right"), labels.count("wrong")
    runs, complete = triage.runs.get(unit, Runs()), bool(labels) and all(labels)
    share = right / (right + wrong) if complete and right + wrong else None
    deserves: Posture | None = None
    if share is not None:
        bars = triage.thresholds
        deserves = "block" if share >= bars.block else "warn" if share >= bars.warn else "off"
    return Precision(
        replayed=runs.replayed,
        accusations=len(labels),
        right=right,
        wrong=wrong,
        uncertain=labels.count("uncertain"),
        unlabelled=labels.count(""),
        precision=share,
        interval=None if share is None else _wilson(share, right + wrong),
        uncertain_share=labels.count("uncertain") / len(labels) if complete else None,
        uncertain_runs=runs.uncertain,
        broken_runs=runs.broken,
        deserves=deserves,
    )


def _wilson(share: float, total: int) -> tuple[float, float]:
    weight = 1.96**2 / total
    spread = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = ((share + weight / 2 + sign * spread) / (1 + weight) for sign in (-1, 1))
    return round(max(0, low), 3), round(min(1, high), 3)
