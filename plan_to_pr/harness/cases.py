"""Case folders: one file for each fact, and what it takes for a run to be green."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.paths import path_problem, tidy_path
from plan_to_pr.core.saved import read_text
from plan_to_pr.gates.registry import Gate, Registry
from plan_to_pr.harness.processes import Ended
from plan_to_pr.harness.verdicts import crashed, verdict_of

_FACTS = ("arg", "stdin.json", "setup", "fixture", "exit", "stderr", "stdout", "reason")


@dataclass(frozen=True)
class Case:
    gate: str
    id: str
    folder: Path
    reason: str
    exit: int
    stderr: str
    stdout: str
    arg: str | None
    stdin: str
    setup: str
    fixtures: tuple[Path, ...]
    # Why it cannot be run as it is written.
    problems: tuple[str, ...]

    def bites(self, gate: Gate) -> bool:
        expected = Ended(self.exit, self.stdout, self.stderr)
        return not self.problems and verdict_of(gate, expected) == "fail"

    def mismatch(self, ended: Ended) -> str | None:
        if ended.trouble:
            return ended.trouble
        if crashed(ended) and not crashed(Ended(self.exit, "", self.stderr)):
            return f"the runner crashed (exit {ended.code})"
        if ended.code != self.exit:
            return f"exit {ended.code}, expected {self.exit}"
        if self.stderr not in ended.stderr:
            return f"stderr lacks {self.stderr!r}"
        if self.stdout not in ended.stdout:
            return f"stdout lacks {self.stdout!r}"
        return None


def case_ids(registry: Registry) -> list[str]:
    """Every case folder on disk."""
    folders = (path for path in registry.folder.glob("cases/*/*") if path.is_dir())
    ids = (f"{path.parent.name}/{path.name}" for path in folders)
    return sorted(name for name in ids if not re.search(r"(^|/)(\.|__pycache__)", name))


def strays(registry: Registry) -> list[str]:
    """Cases that no gate would run."""
    cited = {_full_id(name, case) for name, gate in registry.gates.items() for case in gate.cases}
    return [c for c in case_ids(registry) if c not in cited and _owner(c) not in registry.gates]


def cases_of(registry: Registry, name: str) -> list[Case]:
    """Those that the gate cites, and any other in its folder."""
    cited = [_full_id(name, case) for case in registry.gates[name].cases]
    found = [case for case in case_ids(registry) if _owner(case) == name]
    return [_read(registry, name, case) for case in dict.fromkeys(cited + found)]


def _owner(case_id: str) -> str:
    return case_id.partition("/")[0]


def _full_id(gate: str, cited: str) -> str:
    return cited if "/" in cited else f"{gate}/{cited}"


def _read(registry: Registry, gate: str, case_id: str) -> Case:
    folder = registry.folder / "cases" / case_id
    facts, unreadable = {}, []
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        # Some editors add an ending of their own.
        fact = re.sub(r"\.(txt|sh|md)$", "", path.name.lower())
        if fact in _FACTS and path.is_file():
            try:
                facts[fact] = read_text(path)
            except UsageError as error:
                unreadable.append(error.message.replace(str(path), f"has a `{fact}` that"))
    code = facts.get("exit", "").strip()
    names = filter(None, map(tidy_path, facts.get("fixture", "").splitlines()))
    fixtures = {name: registry.folder / "fixtures" / name for name in names}
    problems = _problems(facts, code, fixtures) if folder.is_dir() else ["does not exist"]
    return Case(
        gate=gate,
        id=case_id,
        folder=folder,
        reason=facts.get("reason", "").strip(),
        exit=int(code) if _is_exit_code(code) else 0,
        stderr=facts.get("stderr", "").strip(),
        stdout=facts.get("stdout", "").strip(),
        arg=facts["arg"].removesuffix("\n") if "arg" in facts else None,
        stdin=facts.get("stdin.json", ""),
        setup=facts.get("setup", ""),
        fixtures=tuple(fixtures.values()),
        problems=tuple(unreadable or problems),
    )


def _is_exit_code(text: str) -> bool:
    return re.fullmatch("[0-9]{1,3}", text) is not None and int(text) < 256


def _problems(facts: dict[str, str], code: str, fixtures: dict[str, Path]) -> list[str]:
    found = []
    if not facts.get("reason", "").strip():
        found.append("has no `reason`: write there the rule that it defends")
    if not _is_exit_code(code):
        found.append("needs an `exit` file that holds a number from 0 to 255")
    elif int(code) and not facts.get("stderr", "").strip():
        found.append(f"expects exit {code} but has no `stderr`, so a crash would pass for a block")
    for name, fixture in fixtures.items():
        if problem := path_problem(name.rstrip("/")) or (not fixture.exists() and "is missing"):
            found.append(f"names the fixture {name}, which {problem}")
    return found


def inputs_in(case: Case, folder: Path) -> tuple[list[str], str]:
    """The arguments and stdin of a run in `folder`."""
    arguments = [] if case.arg is None else [case.arg.replace("${CASE_DIR}", str(folder))]
    return arguments, case.stdin.replace("${CASE_DIR}", json.dumps(str(folder))[1:-1])
