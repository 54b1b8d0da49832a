"""What a gate says, before its posture is applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Result = Literal["pass", "fail", "uncertain", "broken"]
# What a runner exits with.
EXIT_CODES: dict[Result, int] = {"pass": 0, "broken": 1, "fail": 2, "uncertain": 3}
_WORST_FIRST: tuple[Result, ...] = ("broken", "fail", "uncertain")


@dataclass(frozen=True)
class Finding:
    message: str
    # The file that it is about, for exemptions.
    path: str = ""
    # With "pass" it is only reported.
    result: Result = "fail"


def result_of(exit_code: int) -> Result:
    return next((result for result, code in EXIT_CODES.items() if code == exit_code), "broken")


def worst(findings: Sequence[Finding]) -> Result:
    results = {finding.result for finding in findings}
    return next((result for result in _WORST_FIRST if result in results), "pass")
