"""calls.jsonl: every reply is stored before it is used, so none is ever bought twice."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from plan_to_pr.core.disk import writing_to
from plan_to_pr.core.errors import DamagedState
from plan_to_pr.core.spend import CallKey, CallRecord


class Journal:
    """For the holder of the plan's lock, who also keeps threads apart."""

    def __init__(self, path: Path) -> None:
        self.path = path
        raw = path.read_bytes() if path.exists() else b""
        # A last line without its end was torn by a kill.
        self._whole_bytes = raw.rfind(b"\n") + 1
        self.records: list[CallRecord] = []
        for number, line in enumerate(raw[: self._whole_bytes].split(b"\n"), start=1):
            if line.strip():
                self.records.append(self._parse(line, number))
        self._missing_end = b""
        # Unless it is whole: some editors drop the last line end.
        with suppress(DamagedState):
            self.records.append(self._parse(raw[self._whole_bytes :], 0))
            self._whole_bytes, self._missing_end = len(raw), b"\n"
        self._by_key = {record.key: record for record in self.records}

    def find(self, key: CallKey) -> CallRecord | None:
        return self._by_key.get(key)

    def append(self, record: CallRecord) -> None:
        line = self._missing_end + record.model_dump_json().encode() + b"\n"
        with writing_to(self.path), self.path.open("ab") as file:
            file.truncate(self._whole_bytes)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._whole_bytes += len(line)
        self._missing_end = b""
        self.records.append(record)
        self._by_key[record.key] = record

    def _parse(self, line: bytes, number: int) -> CallRecord:
        try:
            return CallRecord.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
        except ValidationError:
            raise DamagedState(
                f"{self.path} is damaged at line {number}.",
                "Delete that line. The journal is on no branch; the only loss is that one reply.",
            ) from None
