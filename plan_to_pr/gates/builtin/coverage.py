"""coverage: changed lines that no test ran."""

from collections.abc import Collection, Iterator, Mapping

from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_facts

Lines = Mapping[str, Collection[int]]


def decide(changed: Lines, missed: Lines | None) -> Iterator[Finding]:
    """Source lines by file. `missed` has a key for each file in the report; None is no report."""
    if missed is None:
        yield Finding("the tests wrote no coverage report", result="uncertain")
        return
    for path, lines in changed.items():
        if path not in missed:
            yield Finding(f"{path} is not in the coverage report", path, "uncertain")
        elif unrun := sorted(set(lines) & set(missed[path])):
            yield Finding(f"{path}: no test runs line {', '.join(map(str, unrun))}", path)


if __name__ == "__main__":
    run_on_facts(lambda facts: decide(**facts))
