"""A task's commit message."""

import re
import textwrap

from plan_to_pr.core.plan import Task, Ticket
from plan_to_pr.core.text import CLOSING_WORD, one_line, shorten
from plan_to_pr.pipeline.reconcile import PLAN_TRAILER, TASK_TRAILER

_TRAILER = re.compile(r"[\w-]+: \S")
# On a forge these close an issue, mention a person or skip CI; none is the model's to do.
_REFERENCE = re.compile(r"(?i)(?<=#)(?=\d)|(?<=(?<![\w`])@)(?=\w)|(?<=\[)(?=(?:skip|no|ci)[ -])")
_CLOSING_LINK = re.compile(rf"{CLOSING_WORD}:?(?= (?:issues? )?(?i:GH-|http))")
# To git these start a comment or a patch, and the scissors line hides all that follows it.
_GIT_SYNTAX = re.compile(rf"(?im)^(?=#|---|diff -|{PLAN_TRAILER}:|{TASK_TRAILER}:)")


def commit_message(template: str, plan_id: str, ticket: Ticket, task: Task, body: str) -> str:
    subject = subject_for(template, ticket, task.id, task.title)
    wrapped = textwrap.fill(
        _inert(shorten(one_line(body), 1000)), 72, break_long_words=False, break_on_hyphens=False
    )
    # A paragraph that looks like trailers would be taken for them.
    if _TRAILER.match(wrapped):
        wrapped = f"({wrapped})"
    return with_trailers(f"{subject}\n\n{_GIT_SYNTAX.sub(' ', wrapped)}", plan_id, task.id)


def subject_for(template: str, ticket: Ticket, task_id: str, title: str) -> str:
    fields = {"title": _inert(shorten(title, 200)), "task": task_id, "ticket": ticket.id}
    subject = re.sub(r"\{(\w+)\}", lambda field: fields[field[1]], template)
    return f"({subject})" if _GIT_SYNTAX.match(subject) else subject


def with_trailers(message: str, plan_id: str, task_id: str) -> str:
    """Ours end the message, also after a hook has rewritten it or added its own."""
    ours = (f"{PLAN_TRAILER}:", f"{TASK_TRAILER}:")
    text = "\n".join(line for line in message.split("\n") if not line.startswith(ours))
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    _, gap, last = text.rpartition("\n\n")
    joins_theirs = gap and all(_TRAILER.match(line) for line in last.split("\n"))
    separator = "\n" if joins_theirs else "\n\n"
    return f"{text}{separator}{PLAN_TRAILER}: {plan_id}\n{TASK_TRAILER}: {task_id}\n"


def _inert(text: str) -> str:
    return _REFERENCE.sub(" ", _CLOSING_LINK.sub(r"\g<0> (see)", text))
