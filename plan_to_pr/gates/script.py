"""A built-in gate as a program: JSON on stdin, the reason on stderr, the verdict as exit code."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from plan_to_pr.core.errors import PlanToPrError
from plan_to_pr.core.gates_config import DocsRule
from plan_to_pr.core.secrets import redact
from plan_to_pr.gates.change import Change, Intent
from plan_to_pr.gates.files import EditedFiles
from plan_to_pr.gates.findings import EXIT_CODES, Finding, worst
from plan_to_pr.workspace.repository import Repository


def run_on_facts(decide: Callable[[Any], Iterable[Finding]]) -> NoReturn:
    try:
        findings = list(decide(json.load(sys.stdin)))
    except PlanToPrError as refusal:
        findings = [Finding(refusal.message)]
    for finding in findings:
        print(redact(finding.message), file=sys.stderr)
    sys.exit(EXIT_CODES[worst(findings)])


def run_on_change(judge: Callable[[Change], Iterable[Finding]]) -> NoReturn:
    run_on_facts(lambda event: judge(_change_in(event)))


def _change_in(event: Mapping[str, Any]) -> Change:
    """Named by `base` and `head` in the current repository, or given in full."""
    keys = ("title", "description", "planned", "deletes", "dropped", "awaited", "task")
    intent = Intent(**{key: event[key] for key in keys if key in event})
    if "base" in event:
        try:
            change = Change.between(Repository.containing(Path()), event["base"], event["head"])
        except PlanToPrError as error:
            sys.exit(error.message)
    else:
        before = EditedFiles(_texts(event.get("before", {})))
        siblings = event.get("siblings", {})
        change = replace(
            Change.editing(before, _texts(event.get("after", {}))),
            siblings={name: Change.editing(before, _texts(siblings[name])) for name in siblings},
        )
    rules = [DocsRule(**rule) for rule in event.get("required_docs", ())]
    command = event.get("tool_input", {}).get("command", "")
    whole = {path: text or "" for path, text in _texts(event.get("sent_whole", {})).items()}
    return replace(change, intent=intent, docs_rules=rules, command=command, sent_whole=whole)


def _texts(files: Mapping[str, list[str] | None]) -> dict[str, str | None]:
    return {
        path: None if lines is None else "\n".join([*lines, ""]) for path, lines in files.items()
    }
