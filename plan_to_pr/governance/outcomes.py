"""How a run can end, as an exit code and as the word that the control plane is told."""

from plan_to_pr.core.errors import ExitCode, PlanToPrError

_OUTCOMES = {
    0: "done",
    3: "not approved",
    4: "rejected",
    5: "refused",
    6: "budget reached",
    75: "try later",
    130: "interrupted",
}


def outcome_of(exit_code: int) -> str:
    return _OUTCOMES.get(exit_code, "failed")


def exit_code_of(error: BaseException | None) -> int:
    if isinstance(error, PlanToPrError):
        return int(error.exit_code)
    if isinstance(error, KeyboardInterrupt):
        return int(ExitCode.INTERRUPTED)
    return int(ExitCode.BUG if error else ExitCode.DONE)
