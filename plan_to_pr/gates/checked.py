"""What the gates have said of one change so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from plan_to_pr.core.evidence import Proof, Verdict
from plan_to_pr.gates.keeper import Ruling


@dataclass(frozen=True)
class Blocker:
    gate: str
    summary: str
    log: str
    # Empty when a change to the code might mend it, so that a repair is worth a call.
    next_step: str = ""


@dataclass
class Checked:
    """The tree and message may differ from those given: hooks and lock tools rewrite them."""

    parent: str
    tree: str
    message: str = ""
    verdicts: list[Verdict] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    # The verdicts of commits that no task's gates have seen.
    commits: dict[str, list[Verdict]] = field(default_factory=dict)
    blocker: Blocker | None = None

    def take(self, rulings: Iterable[Ruling]) -> None:
        """They replace earlier verdicts of the same gates. One repair hears of all that block."""
        rulings = list(rulings)
        gates = {ruling.verdict.gate for ruling in rulings}
        self.verdicts = [verdict for verdict in self.verdicts if verdict.gate not in gates]
        self.verdicts += [ruling.verdict for ruling in rulings]
        if blocking := [ruling for ruling in rulings if ruling.blocks]:
            names = [ruling.verdict.gate for ruling in blocking]
            advice = next((ruling.next_step for ruling in blocking if ruling.next_step), "")
            summary = f"the {' and '.join(names)} gate{'s' if names[1:] else ''}"
            log = "\n".join(ruling.reason for ruling in blocking)
            verb = "could not run" if advice else "failed"
            self.blocker = self.blocker or Blocker(names[0], f"{summary} {verb}", log, advice)

    def take_command(self, ruling: Ruling, command: str, log: str, next_step: str = "") -> None:
        self.verdicts.append(ruling.verdict)
        if ruling.blocks and not self.blocker:
            gate, broken = ruling.verdict.gate, ruling.verdict.result == "broken"
            summary = f"{gate} (`{command}`) {'could not run' if broken else 'failed'}"
            install = "Install what it needs, or correct [checks] in the config."
            self.blocker = Blocker(gate, summary, log, install if broken else next_step)
