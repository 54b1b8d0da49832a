"""`gates check`: the registry against the files, the cases and what is really armed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from plan_to_pr.core.text import decode_saved
from plan_to_pr.gates.registry import Gate
from plan_to_pr.harness.armed import Armed, Arming, covers, find_armed
from plan_to_pr.harness.cases import cases_of, strays
from plan_to_pr.harness.site import Site
from plan_to_pr.harness.survivors import read_declarations

_PIPELINE = ("pipeline:task", "pipeline:ticket")
_PLACE = re.compile(r".+\.(json|md):.+|\.pre-commit-config\.yaml:.+|git:.+")
_Problems = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Finding:
    kind: str
    subject: str
    message: str


@dataclass
class CheckReport:
    gates: list[str]
    findings: list[Finding] = field(default_factory=list)
    orphans: dict[str, str] = field(default_factory=dict)
    never_seen_biting: list[str] = field(default_factory=list)
    partial: dict[str, str] = field(default_factory=dict)
    # Armed hooks that run no script of this repository.
    unchecked: list[dict[str, str]] = field(default_factory=list)


def check(site: Site) -> CheckReport:
    registry = site.registry
    armed = Armed() if registry.builtin else find_armed(site)
    report = CheckReport(list(registry.gates))
    read_declarations(registry)
    for path, why in (armed.unreadable | armed.switched_off).items():
        report.findings.append(Finding("manifest", path, why))
    for name, gate in registry.gates.items():
        problems = (*_file_problems(site, gate), *_trigger_problems(site, gate, armed))
        report.findings += [Finding(kind, name, message) for kind, message in problems]
        cases = cases_of(registry, name)
        report.findings += [
            Finding("case", name, f"the case {case.id} {problem}")
            for case in cases
            for problem in case.problems
        ]
        if gate.trigger.kind == "orphan":
            report.orphans[name] = gate.orphan_reason
        if not any(case.bites(gate) for case in cases):
            report.never_seen_biting.append(name)
        if gate.partial:
            report.partial[name] = gate.partial
    report.findings += _unlisted(site, armed)
    report.findings += [
        Finding("case", case, "is a case of no gate in the registry") for case in strays(registry)
    ]
    report.unchecked = [{"where": where, "command": command} for where, command in armed.others]
    return report


def _file_problems(site: Site, gate: Gate) -> _Problems:
    for path in gate.files:
        if not (site.root / path).is_file():
            role = "runner" if path == gate.runner else "source"
            yield "missing", f"its {role} {path} is missing"
    if gate.inviolable and gate.posture == "off":
        yield "posture", "is inviolable, yet its posture is off"


def _trigger_problems(site: Site, gate: Gate, armed: Armed) -> _Problems:
    trigger = gate.trigger
    if trigger.kind == "orphan":
        if not gate.orphan_reason:
            yield "orphan", "is an orphan without a reason: say why in `reason`"
    elif trigger.kind == "manual":
        yield from _document_problems(site, gate)
    elif not trigger.where:
        yield "not-armed", "is listed but not armed: `where` is empty"
    else:
        own = [arming for arming in armed.scripts if arming.runs(gate.runner)]
        for place in trigger.where:
            yield from _place_problems(site, gate, place, own)


def _document_problems(site: Site, gate: Gate) -> _Problems:
    for place in gate.trigger.where:
        document = site.root / re.split("[#:]", place)[0]
        name = PurePath(gate.runner).name
        if not document.is_file():
            yield "not-armed", f"is manual, but the document {place} is missing"
        elif name not in decode_saved(document.read_bytes()):
            yield "not-armed", f"is manual, but {place} does not mention {name}"


def _place_problems(site: Site, gate: Gate, place: str, own: list[Arming]) -> _Problems:
    runner, builtin = site.root / gate.runner, site.registry.builtin
    matching = [arming for arming in own if covers(arming.where, place)]
    direct = any(a.needs_exec_bit and a.call.script == gate.runner for a in matching)
    if place in _PIPELINE or (builtin and place.startswith("pipeline:")):
        direct = not (builtin or gate.interpreter)
    elif not _PLACE.fullmatch(place):
        forms = "FILE.json:EVENT(MATCHER), .pre-commit-config.yaml:ID or git:HOOK"
        yield "not-armed", f"{place!r} is no place: use {', '.join(_PIPELINE)}, {forms}"
    elif not matching:
        elsewhere = f"; it is armed at {', '.join(a.where for a in own)}" if own else ""
        yield "not-armed", f"is listed but not armed: {place} does not run {gate.runner}{elsewhere}"
    elif gate.posture == "block" and all(arming.call.exit_ignored for arming in matching):
        yield "not-armed", f"cannot block: the command at {place} throws its exit code away"
    if direct and runner.is_file():
        if not os.access(runner, os.X_OK):
            yield "not-armed", f"cannot start at {place}: {gate.runner} is not executable"
        elif re.match(rb"\xef\xbb\xbf#!|#![^\n]*\r\n", runner.read_bytes()[:300]):
            yield "not-armed", f"cannot start at {place}: its #! line has a BOM or ends in CRLF"


def is_listed(arming: Arming, gate: Gate) -> bool:
    places = gate.trigger.where if gate.trigger.kind == "exec" else ()
    return arming.runs(gate.runner) and any(covers(arming.where, place) for place in places)


def _unlisted(site: Site, armed: Armed) -> Iterator[Finding]:
    gates = site.registry.gates
    for arming in dict.fromkeys(armed.scripts):
        script = arming.call.script
        if not any(is_listed(arming, gate) for gate in gates.values()):
            known = next((name for name, gate in gates.items() if arming.runs(gate.runner)), None)
            message = f"is armed but not listed: {arming.where} runs it"
            if known:
                message += f", which the trigger of {known} does not say"
            if not (site.root / script).is_file():
                message += ", and it is missing"
            yield Finding("not-listed", script, message)
    if site.registry.builtin:
        listed = {site.root / path for gate in gates.values() for path in gate.files}
        for module in sorted(set(site.registry.folder.glob("*.py")) - listed):
            if re.search(rb"(?m)^if __name__ ==", module.read_bytes()):
                yield Finding("not-listed", module.name, "is a runner that no gate lists")
