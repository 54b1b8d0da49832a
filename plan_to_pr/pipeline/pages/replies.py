"""What `follow-up` says on a PR."""

from collections.abc import Sequence

from plan_to_pr.core.execution import TaskRecord
from plan_to_pr.core.markdown import block, code, inline, prose
from plan_to_pr.core.review import Answer
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.services import FailedCheck, ReviewComment
from plan_to_pr.core.text import count, one_line, shorten
from plan_to_pr.pipeline.pages.parts import page

_MOST_NAMES = 10
_LONGEST_LOG = 3000


def comment_opening(comment: ReviewComment) -> str:
    said = shorten(one_line(redact(comment.body)), 200)
    return f"> {inline(f'{comment.author}: {said}')}"


def ci_opening(checks: Sequence[FailedCheck], number: int, most: int) -> str:
    return f"Repair {number} of {most}, for {_failed(checks)}."


def changed(answer: Answer, done: TaskRecord) -> str:
    results: dict[str, list[str]] = {}
    for verdict in done.verdicts:
        results.setdefault(verdict.label(), []).append(verdict.gate)
    gates = "; ".join(
        f"{label}: {inline(', '.join(dict.fromkeys(names)))}" for label, names in results.items()
    )
    commit = f"Done in {(done.commit or '')[:7]}, which changes {_names(done.files)}."
    return page(answer.opening, commit, prose(answer.summary), f"Gates {gates}." if gates else "")


def unchanged(answer: Answer) -> str:
    return page(answer.opening, "Nothing was changed. The model says:", prose(answer.summary))


def failed(answer: Answer, log: str) -> str:
    return page(
        answer.opening,
        f"Nothing was pushed, since no change got through: {inline(answer.summary)}",
        _log(log),
        "A new comment starts a new attempt.",
    )


def no_repairs_left(checks: Sequence[FailedCheck], tried: int) -> str:
    return page(
        f"After {count(tried, 'repair')}, {_failed(checks)} will be left to a person.",
        "A review comment that says what to change is still answered.",
    )


def stuck_note(reason: str, command: str, log: str) -> str:
    return page(
        f"This branch was not restacked and is as it was, since {inline(reason)}.",
        _log(log),
        "Run this on the branch, mend it, and push with `--force-with-lease`. "
        "Merging the target into it works too.",
        block(command, "sh"),
    )


def _failed(checks: Sequence[FailedCheck]) -> str:
    names = [shorten(redact(check.name), 100) for check in checks]
    return f"the failed check{'s' if names[1:] else ''} {_names(names)}"


def _names(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMES
    return ", ".join(map(code, names[:_MOST_NAMES])) + (f" and {rest} more" if rest > 0 else "")


def _log(log: str) -> str:
    return block(shorten(log, _LONGEST_LOG)) if log.strip() else ""
