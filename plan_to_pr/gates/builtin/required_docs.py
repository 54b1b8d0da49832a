"""required-docs: a change to certain paths brings the documents that the config demands."""

from collections.abc import Iterator

from plan_to_pr.gates.change import Change
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.patterns import matches
from plan_to_pr.gates.script import run_on_change


def judge(change: Change) -> Iterator[Finding]:
    if not change.docs_rules:
        yield Finding("gates.required_docs demands none", result="pass")
    for rule in change.docs_rules:
        touched = [p for p in change.paths if matches(rule.paths, p) and not matches(rule.docs, p)]
        for document in rule.docs:
            if touched and not any(matches([document], path) for path in change.written):
                yield Finding(f"{touched[0]} changed, so {document} must change too", touched[0])


if __name__ == "__main__":
    run_on_change(judge)
