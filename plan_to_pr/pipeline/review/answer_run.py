"""A review comment or a failed check, worked on as one more task of its ticket."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plan_to_pr.core.edits import CodeReply
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.execution import TaskRecord
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.spend import Stage
from plan_to_pr.core.text import one_line, printable, shorten
from plan_to_pr.gates.checked import Blocker, Checked
from plan_to_pr.pipeline.checks.ticket_gates import TicketGates
from plan_to_pr.pipeline.pages import replies
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.work.coding import Coder
from plan_to_pr.pipeline.work.draft import Draft
from plan_to_pr.pipeline.work.task_run import StillFailing, TaskRun

_SUMMARY = re.compile(r"(?im)^\W{0,4}SUMMARY\W{0,4}:[* \t]*(.+)")
_LONGEST_ACCOUNT = 2000


@dataclass(frozen=True)
class Question:
    template: str
    values: Mapping[str, Any]
    # The files that it points at.
    paths: Sequence[str]


class _Answerer(Coder):
    def __init__(self, run: "AnswerRun", prompter: Prompter, draft: Draft, question: Question):
        about = run.opened.execution.tickets[run.ticket.id].review.answers[run.task.id].about
        super().__init__(run.opened, prompter, run.ticket, draft, {}, run.commands, about)
        # It is no task of the plan.
        self._conversation.task = None
        self._values |= question.values
        self._template = question.template
        self.summary = ""

    def _step(self, failure: Blocker | None) -> tuple[Stage, str]:
        return "repair" if failure else "follow-up", self._template

    def _take(self, text: str) -> CodeReply:
        reply = super()._take(text)
        if found := _SUMMARY.search(text.rpartition("</think>")[2].partition("<<<")[0]):
            self.summary = _account(one_line(found[1]))
        return reply


class AnswerRun(TaskRun):
    def answer(self, prompter: Prompter, question: Question, base: str) -> None:
        """It ends with a commit, or with a reply that says why there is none.

        A failure that is not the model's, such as a missing tool, is raised instead: the stored
        replies then serve the next run.
        """
        ledger, answer = self.opened.ledger, self._record.review.answers[self.task.id]
        draft = self._draft(self.parent)
        present = self.opened.project.repo.tree(self.parent)
        draft.wanted = [path for path in question.paths if path in present]
        coder = _Answerer(self, prompter, draft, question)
        ticket_gates = TicketGates(self.opened, self.ticket, self.gates, base, answering=answer)
        own = Checked(self.parent, draft.tree)

        def check() -> Checked:
            """The ticket's gates run before the commit, since a shared commit is not amended."""
            nonlocal own
            own = self._check(draft, whole=True)
            if own.blocker:
                return own
            return ticket_gates.check(self.parent, own.tree, draft.claimed_tests)

        try:
            self._require_approval()
            self.gates.announce(f"{self.task.id}: writing code")
            if (reason := coder.write()) is not None:
                with ledger.change():
                    answer.outcome, answer.summary = "unchanged", _account(reason)
                    answer.reply = replies.unchanged(answer)
                return
            whole = self._repair(coder, check(), check)
        except (UnusableReply, StillFailing) as error:
            log = error.log if isinstance(error, StillFailing) else ""
            with ledger.change():
                answer.outcome, answer.summary = "failed", _account(error.message)
                answer.reply = replies.failed(answer, redact(log))
            return
        answer.summary = coder.summary
        self._commit(own, TaskRecord(claimed_tests=draft.claimed_tests, dropped=draft.dropped))
        ticket_gates.record(whole)


def _account(text: str) -> str:
    return shorten(printable(redact(text)).strip(), _LONGEST_ACCOUNT)
