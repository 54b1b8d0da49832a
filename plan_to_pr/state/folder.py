"""One plan's folder, and the typed files in it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from plan_to_pr.core.errors import DamagedState, UsageError
from plan_to_pr.core.execution import Execution
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.limits import DATA_TOO_LONG, MAX_DATA_BYTES
from plan_to_pr.core.records import Approval, Pending, Plan, Tickets
from plan_to_pr.core.saved import load_json, read_capped
from plan_to_pr.core.text import decode_saved
from plan_to_pr.core.validation import describe_invalid, respelled

Record = TypeVar("Record", bound=BaseModel)


@dataclass(frozen=True)
class StateFile(Generic[Record]):
    name: str
    model: type[Record]

    def parse(self, raw: bytes) -> Record:
        """Raises ValueError with the cause."""
        if len(raw) > MAX_DATA_BYTES:
            raise ValueError(f"it {DATA_TOO_LONG}")
        data = respelled(load_json(decode_saved(raw)), self.model.model_fields)
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > 1:
            raise UsageError(
                f"{self.name} has format version {version}, from a newer plan-to-pr.",
                "Upgrade plan-to-pr.",
            )
        if version is None:
            raise ValueError('it has no "version"')
        try:
            # A mistyped key in a hand edit must not vanish silently.
            return self.model.model_validate(data, extra="forbid")
        except ValidationError as error:
            raise ValueError(describe_invalid(error)) from None


PLAN = StateFile("plan.json", Plan)
APPROVAL = StateFile("approval.json", Approval)
TICKETS = StateFile("tickets.json", Tickets)
EXECUTION = StateFile("execution.json", Execution)
PENDING = StateFile("pending.json", Pending)
PLAN_PAGE = "plan.md"
JOURNAL = "calls.jsonl"


@dataclass(frozen=True)
class PlanFolder:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    def has(self, file: StateFile[Record]) -> bool:
        return (self.path / file.name).exists()

    def load(self, file: StateFile[Record]) -> Record | None:
        path = self.path / file.name
        try:
            return file.parse(read_capped(path))
        except FileNotFoundError:
            return None
        except (ValueError, IsADirectoryError) as error:
            raise DamagedState(
                f"{path} is damaged: {error}.",
                f"Correct it, or run `plan-to-pr restore {file.name} --plan {self.id}` "
                "to take it from the plan branch.",
            ) from None

    def plan(self) -> Plan:
        plan = self.load(PLAN)
        if plan is None or plan.id != self.id:
            cause = f"names another plan, {plan.id}" if plan else "is missing"
            raise DamagedState(
                f"{self.path / PLAN.name} {cause}.",
                f"Run `plan-to-pr restore {PLAN.name} --plan {self.id}`.",
            )
        return plan

    def save(self, file: StateFile[Record], record: Record) -> None:
        data = record.model_dump(mode="json")
        text = json.dumps({"version": data["version"], **data}, indent=2, ensure_ascii=False)
        write_atomically(self.path / file.name, text + "\n")

    def remove(self, file: StateFile[Record]) -> None:
        (self.path / file.name).unlink(missing_ok=True)
