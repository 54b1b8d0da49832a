"""What a gate says, before its posture is applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Result = Literal["pass", "fail", "uncertain", "broken"]
_WORST_FIRST: tuple[Result, ...] = ("broken", "fail", "uncertain")


@dataclass(frozen=True)
class Finding:
    message: str
    # The file that it is about, for exemptions.
    path: str = ""
    # With "pass" it is only reported.
    result: Result = "fail"


def worst(findings: Sequence[Finding]) -> Result:
    results = {finding.result for finding in findings}
    return next((result for result in _WORST_FIRST if result in results), "pass")
