"""Runs cases. A case's folder is set up once, and each run gets a copy of it."""

import os
import shutil
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import decode_saved, printable, shorten
from plan_to_pr.harness.cases import Case, cases_of, inputs_in
from plan_to_pr.harness.processes import Ended, Launch, Pool, Steps
from plan_to_pr.harness.stage import Stage, emptied

_SETUP_SECONDS = 120


@dataclass(frozen=True)
class CaseResult:
    gate: str
    case: str
    reason: str
    green: bool
    problem: str = ""
    stderr: str = ""
    stdout: str = ""
    seconds: float = 0


def excerpt(text: str) -> str:
    return shorten(printable(redact(text[:20_000])).strip(), 2000)


@dataclass
class Bench:
    stage: Stage
    pool: Pool
    # By fixtures and script. None: the folder holds its own path, so a copy would not do.
    _prepared: dict[tuple[tuple[Path, ...], str], Path | None] = field(default_factory=dict)

    def cases(self) -> list[Case]:
        registry = self.stage.site.registry
        return [case for name in self.stage.gates for case in cases_of(registry, name)]

    def test(self, cases: list[Case]) -> list[CaseResult]:
        return self.pool.run(partial(self._test, case) for case in cases)

    def _test(self, case: Case, slot: Path) -> Steps[CaseResult]:
        result = partial(CaseResult, case.gate, case.id, case.reason)
        if case.problems:
            return result(False, "the case " + "; ".join(case.problems))
        ended = yield from self.run(case, slot, self.stage.gates[case.gate].timeout_seconds)
        if problem := case.mismatch(ended):
            outputs = excerpt(ended.stderr), excerpt(ended.stdout)
            return result(False, problem, *outputs, seconds=ended.seconds)
        return result(True, seconds=ended.seconds)

    def run(
        self, case: Case, slot: Path, timeout: float, changed: tuple[str, str] | None = None
    ) -> Steps[Ended]:
        folder = emptied(slot / "case")
        key = (case.fixtures, case.setup)
        if prepared := self._prepared.get(key):
            shutil.copytree(prepared, folder, symlinks=True, dirs_exist_ok=True)
        elif case.fixtures or case.setup:
            if failed := (yield from self._set_up(case, slot, folder)):
                return failed
            if key not in self._prepared:
                self._prepared[key] = self._keep(folder)
        gate, inputs = self.stage.gates[case.gate], inputs_in(case, folder)
        return (yield from self.stage.run(gate, slot, folder, inputs, timeout, changed))

    def _set_up(self, case: Case, slot: Path, folder: Path) -> Steps[Ended | None]:
        environment = self.stage.environment(slot, folder)
        environment["GATE_FIXTURES"] = str(self.stage.site.registry.folder / "fixtures")
        for step in (*case.fixtures, None):
            if step and step.is_dir():
                shutil.copytree(step, folder, dirs_exist_ok=True)
                continue
            script = decode_saved(step.read_bytes()) if step else case.setup
            if not script:
                continue
            name = f"the fixture {step.name}" if step else "setup"
            # $0 is the script's real path, so that it can find the files beside it.
            argv = [shutil.which("bash") or "sh", "-ec", script, str(step or case.folder / "setup")]
            ended = yield Launch(argv, folder, environment, _SETUP_SECONDS)
            if ended.code:
                trouble = f"{name} failed: {ended.trouble or f'exit {ended.code}'}"
                return Ended(ended.code, ended.stdout, ended.stderr, trouble=trouble)
        return None

    def _keep(self, folder: Path) -> Path | None:
        own_path = os.fsencode(folder.parent)
        # Sample hooks are half the files of a small repository.
        for sample in folder.glob(".git/hooks/*.sample"):
            sample.unlink()
        try:
            for path in folder.rglob("*"):
                if path.is_symlink():
                    content = os.fsencode(path.readlink())
                else:
                    content = path.read_bytes() if path.is_file() else b""
                if own_path in content:
                    return None
            kept = self.pool.scratch / f"prepared-{len(self._prepared)}"
            return Path(shutil.copytree(folder, kept, symlinks=True))
        except OSError:
            return None
