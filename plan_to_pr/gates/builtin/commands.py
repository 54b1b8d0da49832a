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
    # It failed, and then passed when run again.
    flaky: bool = False
    # What fails on the base too may have kept other things from being checked.
    partial: bool = False


def decide(ran: Ran) -> Iterator[Finding]:
    new, shown = set(ran.failures) - set(ran.base_failures), f"`{ran.command}`"
    if not ran.command:
        yield Finding("no command is set or detected", result="uncertain")
    elif ran.cannot_run:
        yield Finding(f"{shown} could not run", result="broken")
    elif ran.passed:
        yield Finding(shown + (" failed once, then passed" if ran.flaky else ""), result="pass")
    elif ran.failures and not new:
        old = f"{shown}: nothing new; fails on the base too: {listing(ran.failures)}"
        yield Finding(old, result="uncertain" if ran.partial else "pass")
    else:
        yield Finding(f"{shown} failed: {listing(new)}".removesuffix(": "))


def listing(failures: Collection[str]) -> str:
    names = [name.strip(":") for name in sorted(failures)]
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")


if __name__ == "__main__":
    run_on_facts(lambda facts: decide(Ran(**facts)))
