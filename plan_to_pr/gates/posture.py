"""The one reader of posture: registry, then onboarding, then config; and the exemptions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.gates_config import Exemption, GatesConfig, Posture, version_key
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.patterns import matches
from plan_to_pr.gates.registry import Gate, builtin_registry, read_registry


@dataclass(frozen=True)
class Standing:
    """One gate, and how hard it bites here."""

    name: str
    gate: Gate
    builtin: bool
    posture: Posture
    # Where the posture comes from: inviolable, config, onboarding or registry.
    decided_by: str
    exemptions: tuple[Exemption, ...]
    debt: str = ""

    def excuse(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        """An exempt failure is unchecked, not passed. A broken gate is never excused."""
        refusals: dict[str, None] = {}
        for finding in findings:
            covering = [e for e in self.exemptions if _covers(e, finding)]
            if valid := next((e for e in covering if not flaw_of(e)), None):
                why = f"exempt until {valid.expires} ({valid.owner}: {valid.cause})"
                yield replace(finding, message=f"{why}: {finding.message}", result="uncertain")
            else:
                refusals |= dict.fromkeys(map(flaw_of, covering))
                yield finding
        yield from (Finding(f"its exemption {flaw}, so it does not apply") for flaw in refusals)


def _covers(exemption: Exemption, finding: Finding) -> bool:
    in_reach = not exemption.paths or (
        bool(finding.path) and matches(exemption.paths, finding.path)
    )
    return finding.result == "fail" and in_reach


def flaw_of(exemption: Exemption) -> str:
    """Why it does not apply today; empty if it does."""
    if missing := [key for key in ("cause", "owner", "expires") if not getattr(exemption, key)]:
        return f"lacks {' and '.join(missing)}"
    try:
        last_day = datetime.fromisoformat(exemption.expires).date()
    except ValueError:
        return f"expires on {exemption.expires!r}, which is no date of the form 2030-12-31"
    return f"expired on {last_day}" if last_day < date.today() else ""


def read_standings(root: Path, config: GatesConfig) -> dict[str, Standing]:
    """Built-in gates, then those of the checkout at `root`."""
    ours, theirs = builtin_registry(), read_registry(root)
    gates = ours.gates | theirs.gates
    for name in theirs.gates:
        if name in ours.gates:
            raise UsageError(
                f"{theirs.path} lists {name}, which is the name of a built-in gate.",
                "Give your gate another name: a built-in gate cannot be replaced.",
            )
    asked = {
        known_gate(name, gates, "gates.posture"): posture
        for name, posture in config.posture.items()
    }
    exempted = [(known_gate(e.gate, gates, "gates.exemptions"), e) for e in config.exemptions]
    standings = {}
    for name, gate in gates.items():
        exemptions = tuple(exemption for owner, exemption in exempted if owner == name)
        standing = Standing(name, gate, name in ours.gates, gate.posture, "registry", exemptions)
        standings[name] = _resolved(standing, asked.get(name), config.onboarded)
    return standings


def _resolved(standing: Standing, asked: Posture | None, onboarded: str | None) -> Standing:
    name, gate = standing.name, standing.gate
    if gate.inviolable:
        if standing.exemptions or asked not in (None, "block"):
            setting = "its entry in gates.exemptions" if standing.exemptions else ""
            raise UsageError(
                f"The gate {name} is inviolable, so no config can loosen it.",
                f"Remove {setting or f'gates.posture.{name}'} from the config or the environment.",
            )
        return replace(standing, posture="block", decided_by="inviolable")
    if asked:
        return replace(standing, posture=asked, decided_by="config")
    since, joined = version_key(gate.since), version_key(onboarded or "")
    if gate.posture == "block" and since and joined and since > joined:
        debt = f"debt of {date.today()} (the gate came in {gate.since}, after {onboarded})"
        return replace(standing, posture="warn", decided_by="onboarding", debt=debt)
    return standing


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")


def known_gate(name: str, gates: Collection[str], setting: str = "") -> str:
    """The gate's own spelling. A variable's name can hold no hyphen or lower case."""
    spelled = {_plain(gate): gate for gate in gates}
    if name not in gates and _plain(name) not in spelled:
        raise no_such_gate(name, gates, setting)
    return name if name in gates else spelled[_plain(name)]


def no_such_gate(name: str, gates: Collection[str], setting: str = "") -> UsageError:
    near = get_close_matches(_plain(name), gates, n=1, cutoff=0.55)
    return UsageError(
        f"There is no gate named {name}{f', as {setting} says' if setting else ''}.",
        f"Did you mean {near[0]}?" if near else f"Name one of: {', '.join(gates)}.",
    )
