"""What the gates found, as execution.json keeps it."""

from typing import Literal

from pydantic import BaseModel


class Verdict(BaseModel):
    gate: str
    result: Literal["pass", "fail", "uncertain", "broken"]
    detail: str = ""

    def label(self) -> str:
        labels = {"pass": "passed", "fail": "failed", "uncertain": "unchecked", "broken": "broken"}
        return labels[self.result]


class Proof(BaseModel):
    """Of one acceptance criterion."""

    tests: list[str] = []
    # Empty when it is proven.
    why_not: str = ""


class Size(BaseModel):
    """Lines added and removed."""

    source: int
    test: int
    doc: int
    generated: int
    limit: int

    @property
    def to_review(self) -> int:
        return self.source + self.test + self.doc


class Evidence(BaseModel):
    """What the ticket's gates found on one commit."""

    head: str
    tree: str
    criteria: list[str]
    verdicts: list[Verdict]
    proofs: list[Proof] = []
    size: Size | None = None
    sandbox: str = ""
    # For each commit that no task's gates have seen, such as a person's.
    commits: dict[str, list[Verdict]] = {}
