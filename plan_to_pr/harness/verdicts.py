"""What a runner's ending means to whatever calls it."""

import re

from plan_to_pr.gates.findings import Result, result_of
from plan_to_pr.gates.registry import Gate
from plan_to_pr.harness.processes import Ended

# A coding agent's hook may exit 0 and refuse in JSON.
_JSON_REFUSAL = re.compile(
    r'(?i)(?:decision|permission|behavior)"?\s*:\s*"(?:block|deny)|^"?deny"?$'
)
# Such reports quote the runner's source, and so can hold the very text that a case expects.
_CRASH_REPORTS = {
    1: re.compile(r"(?m)^Traceback \(most recent call last\)|^SyntaxError: |^Node\.js v\d"),
    2: re.compile(r"\A[^\n]*: (?:line )?\d+: [Ss]yntax error|\A[^\n]*: can't open file "),
}


def crashed(ended: Ended) -> bool:
    report = _CRASH_REPORTS.get(ended.code)
    return report is not None and report.search(ended.stderr) is not None


def is_commit_hook(gate: Gate) -> bool:
    return any(place.startswith(("git:", ".pre-commit-config.")) for place in gate.trigger.where)


def is_agent_hook(gate: Gate) -> bool:
    return any(re.search(r"\.(json|md):", place) for place in gate.trigger.where)


def verdict_of(gate: Gate, ended: Ended) -> Result:
    if ended.trouble or crashed(ended):
        return "broken"
    if ended.code == 0 and is_agent_hook(gate) and _JSON_REFUSAL.search(ended.stdout):
        return "fail"
    # Git stops at exit 1, but an agent and the pipeline take that for an accident.
    return "fail" if ended.code == 1 and is_commit_hook(gate) else result_of(ended.code)
