"""lint, test and hooks: what the outcome of one of the repository's commands means."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_facts


@dataclass(frozen=True)
class Ran:
    # Empty when the repository has none.
    command: str
    passed: bool = False
    cannot_run: bool = False
    # What fails with the change and on the base, where the output names it.
    failures: Collection[str] = ()
    base_failures: Collection[str] = ()


def decide(ran: Ran) -> Iterator[Finding]:
    new = sorted(set(ran.failures) - set(ran.base_failures))
    if not ran.command:
        yield Finding("no command is set or detected", result="uncertain")
    elif ran.cannot_run:
        yield Finding(f"`{ran.command}` could not run", result="broken")
    elif ran.passed:
        yield Finding(ran.command, result="pass")
    elif ran.failures and not new:
        old = ", ".join(sorted(ran.failures))
        yield Finding(f"{ran.command}; fails on the base too: {old}", result="pass")
    else:
        yield Finding(f"`{ran.command}` failed: {', '.join(new)}".removesuffix(": "))


if __name__ == "__main__":
    run_on_facts(lambda facts: decide(Ran(**facts)))
