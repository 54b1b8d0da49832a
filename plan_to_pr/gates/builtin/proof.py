"""proof: a criterion is proven by tests that fail without the change and pass with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_facts


@dataclass(frozen=True)
class Trial:
    """One test that a reply names for a criterion. None is a run that said neither."""

    criterion: int
    test: str
    passes_without: bool | None = None
    passes_with: bool | None = None


def why_unproven(criterion: int, trials: Sequence[Trial]) -> Finding | None:
    own = [trial for trial in trials if trial.criterion == criterion]
    subject = f"criterion {criterion} is unproven"
    if not own:
        return Finding(f"{subject}: no test is named for it")
    for trial in own:
        if trial.passes_with is None or trial.passes_without is None:
            return Finding(f"{subject}: {trial.test} could not be run", result="uncertain")
        if not trial.passes_with:
            return Finding(f"{subject}: {trial.test} does not pass with the change")
    if all(trial.passes_without for trial in own):
        return Finding(f"{subject}: its tests pass without the change too")
    return None


def decide(criteria: int, trials: Sequence[Trial]) -> Iterator[Finding]:
    if not criteria:
        yield Finding("the ticket has no acceptance criteria", result="uncertain")
    yield from filter(None, (why_unproven(number + 1, trials) for number in range(criteria)))


if __name__ == "__main__":
    run_on_facts(lambda facts: decide(facts["criteria"], [Trial(**t) for t in facts["trials"]]))
