"""Runs the gates of a stage on a change, and applies their posture."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from plan_to_pr.core.errors import PlanToPrError
from plan_to_pr.core.evidence import Verdict
from plan_to_pr.core.gates_config import GatesConfig, Posture
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import one_line, printable, shorten
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.findings import Finding, worst
from plan_to_pr.gates.own import Launcher, describe, run_own
from plan_to_pr.gates.posture import Standing, read_standings

_LONGEST_DETAIL = 600
_LONGEST_REASON = 6000
# Where a repository's own gates can be armed. A person's diff meets those of both places.
_OWN_STAGES = {"task": ("task",), "ticket": ("ticket",), "diff": ("task", "ticket")}


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    blocks: bool = False
    # Every finding, one a line, for a repair prompt or a log.
    reason: str = ""
    # Empty when a change to the code might mend it, so that a repair is worth a call.
    next_step: str = ""


@dataclass(frozen=True)
class Gatekeeper:
    root: Path
    config: GatesConfig
    standings: dict[str, Standing]

    @classmethod
    def open(cls, root: Path, config: GatesConfig) -> "Gatekeeper":
        """`root` is the user's checkout. Refuses config that loosens an inviolable gate."""
        return cls(root, config, read_standings(root, config))

    def posture(self, name: str) -> Posture:
        return self.standings[name].posture

    def judge(self, stage: str, change: Change, launch: Launcher) -> list[Ruling]:
        """Every gate armed at pipeline:`stage`, but for those that judge a command's outcome."""
        return [self.run(name, stage, change, launch) for name in self.armed(stage)]

    def armed(self, stage: str) -> list[str]:
        return [name for name in self.standings if self._is_armed(name, stage)]

    def _is_armed(self, name: str, stage: str) -> bool:
        standing = self.standings[name]
        trigger = standing.gate.trigger
        if standing.builtin:
            return f"pipeline:{stage}" in trigger.where and self.reads_changes(name)
        places = {f"pipeline:{place}" for place in _OWN_STAGES.get(stage, ())}
        return trigger.kind == "exec" and not places.isdisjoint(trigger.where)

    def reads_changes(self, name: str) -> bool:
        return self._builtin_judge(name) is not None

    def run(self, name: str, stage: str, change: Change, launch: Launcher) -> Ruling:
        standing = self.standings[name]
        if standing.posture == "off":
            return self.rule(name, [])
        if not (judge := self._builtin_judge(name)):
            stdin = describe(name, stage, change)
            return self.rule(name, run_own(standing.gate, self.root, stdin, launch))
        try:
            findings = list(judge(replace(change, docs_rules=self.config.required_docs)))
        except PlanToPrError:
            raise
        except Exception as error:
            findings = [Finding(f"it crashed: {error!r}", result="broken")]
        return self.rule(name, findings)

    def rule(self, name: str, findings: Iterable[Finding]) -> Ruling:
        """No findings is a pass, unless the gate is off."""
        standing = self.standings[name]
        if standing.posture == "off":
            off = Verdict(gate=name, result="uncertain", detail="turned off in gates.posture")
            return Ruling(off)
        excused = list(standing.excuse(list(findings)))
        result = worst(excused)
        failed = result in ("fail", "broken")
        lines = _lines(sorted(excused, key=lambda finding: finding.result != result))
        detail = "; ".join(map(one_line, lines))
        if failed and standing.debt:
            detail = f"{standing.debt}: {detail}"
        mend = f"Mend the gate {name}; `plan-to-pr gates list` shows where it comes from."
        return Ruling(
            Verdict(gate=name, result=result, detail=shorten(detail, _LONGEST_DETAIL)),
            blocks=failed and standing.posture == "block",
            reason=shorten("\n".join(lines), _LONGEST_REASON),
            next_step=mend if result == "broken" else "",
        )

    def _builtin_judge(self, name: str) -> Callable[[Change], Iterable[Finding]] | None:
        standing = self.standings[name]
        if not standing.builtin:
            return None
        module = import_module(standing.gate.runner.removesuffix(".py").replace("/", "."))
        return getattr(module, "judge", None)


def _lines(findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(printable(redact(finding.message)) for finding in findings))
