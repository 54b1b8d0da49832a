"""Answer a PR's review comments and failed checks, each once: a commit if need be, then a reply."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from plan_to_pr.context.packing import fit_bytes
from plan_to_pr.core.errors import WorkFailed
from plan_to_pr.core.execution import TicketRecord
from plan_to_pr.core.plan import Task, Ticket
from plan_to_pr.core.review import Answer
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.services import FailedCheck, PullStatus, ReviewComment
from plan_to_pr.core.text import count, one_line, printable, shorten
from plan_to_pr.pipeline.pages import replies
from plan_to_pr.pipeline.review.answer_run import AnswerRun, Question
from plan_to_pr.pipeline.review.pull_desk import PullDesk
from plan_to_pr.pipeline.work.ticket_run import TicketRunner
from plan_to_pr.workspace.branches import require_not_checked_out
from plan_to_pr.workspace.excerpt import failure_excerpt

_LONGEST_COMMENT = 8000
_MOST_EARLIER_COMMENTS = 5
_MOST_LOGS = 3
_MOST_FILES_FROM_LOGS = 10
# Each line of a hosted runner's log starts with one, which hides the test runner's own marks.
_TIME_STAMP = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ")


@dataclass(frozen=True)
class Answering:
    runner: TicketRunner
    ticket: Ticket
    pulls: PullDesk
    tell: Callable[[str], None]

    @property
    def _record(self) -> TicketRecord:
        return self.runner.opened.execution.tickets[self.ticket.id]

    def due(self, status: PullStatus) -> Iterator[Callable[[], None]]:
        """Each piece of work is to be done before the next is asked for."""
        record, config = self._record, self.runner.opened.project.config.follow_up
        for name, answer in list(record.review.answers.items()):
            if not answer.replied and (answer.reply or record.task(name).commit):
                yield partial(self._reply, name)
        said = self.pulls.comments(self.ticket)
        heard = [c for c in said if c.can_write and not config.ignores(c.author)]
        for index, comment in enumerate(heard):
            name = f"{self.ticket.id}-{re.sub(r'[^A-Za-z0-9]+', '-', comment.id)}"
            if not (comment.marker or comment.resolved or self._is_settled(name)):
                earlier = [other for other in heard[:index] if other.thread == comment.thread]
                yield partial(self._answer_comment, name, comment, earlier)
        # Checks of an older commit say nothing of this one.
        if status.head == record.head and config.max_ci_repairs:
            yield partial(self._repair_checks, status.head, config.max_ci_repairs)

    def _is_settled(self, name: str) -> bool:
        answer = self._record.review.answers.get(name)
        return bool(answer and (answer.reply or self._record.task(name).commit))

    def _answer_comment(
        self, name: str, comment: ReviewComment, earlier: list[ReviewComment]
    ) -> None:
        request = shorten(printable(redact(comment.body)).strip(), _LONGEST_COMMENT)
        where = f" on {comment.path}" if comment.path else ""
        answer = Answer(
            kind="comment",
            about=comment.id,
            thread=comment.thread,
            opening=replies.comment_opening(comment),
            request=request,
        )
        title = one_line(f"Address a review comment{where}")
        values = {"comment": comment, "thread": earlier[-_MOST_EARLIER_COMMENTS:]}
        question = Question("follow_up_comment.md", values, [comment.path] if comment.path else [])
        self._work(
            Task.model_construct(id=name, title=title, description=request), answer, question
        )

    def _repair_checks(self, head: str, most: int) -> None:
        tried = [a for a in self._record.review.answers.values() if a.kind == "ci" and a.reply]
        # The model has seen these very failures, and found the code not at fault.
        if any(answer.about == head and answer.outcome == "unchanged" for answer in tried):
            return
        checks = self.pulls.failed_checks(self.ticket)
        if not checks:
            return
        if len(tried) >= most:
            cause = f"no repairs left after {len(tried)}"
            if self.pulls.note_once(
                self.ticket, cause, replies.no_repairs_left(checks, len(tried))
            ):
                self.tell(
                    f"checks still fail after {count(len(tried), 'repair')}; left to a person"
                )
            return
        number = len(tried) + 1
        name, opening = f"{self.ticket.id}-ci-{number}", replies.ci_opening(checks, number, most)
        # No word of a log may reach the task, whose text can excuse a removal.
        task = Task.model_construct(id=name, title="Mend the failed checks", description="")
        self._work(task, Answer(kind="ci", about=head, opening=opening), self._about(checks, head))

    def _about(self, checks: list[FailedCheck], head: str) -> Question:
        shown = checks[:_MOST_LOGS]
        room = self.runner.prompter().caller.prompt_bytes // 4 // len(shown)
        logs = {
            shorten(one_line(check.name), 200): fit_bytes(
                failure_excerpt(_TIME_STAMP.sub("", check.log)), room
            )
            for check in shown
        }
        text = "\n".join(logs.values())
        named = (path for path in self.runner.opened.project.repo.tree(head) if path in text)
        paths = sorted(named, key=text.index)[:_MOST_FILES_FROM_LOGS]
        return Question(
            "follow_up_ci.md", {"logs": logs, "others": len(checks) - len(shown)}, paths
        )

    def _work(self, task: Task, answer: Answer, question: Question) -> None:
        runner, opened, record = self.runner, self.runner.opened, self._record
        prompter, head = runner.prompter(), record.head or record.base_commit
        require_not_checked_out(opened.project.repo, record.branch)
        runner.checking.require_usable_base(self.ticket)
        gates = runner.checking.workbench(self.ticket, head)
        with opened.ledger.change():
            record.review.answers[task.id] = answer
        run = AnswerRun(opened, self.ticket, task, gates, head)
        run.answer(prompter, question, runner.checking.base)
        if record.task(task.id).commit:
            runner.run(self.ticket)
        self._reply(task.id)

    def _reply(self, name: str) -> None:
        opened, record = self.runner.opened, self._record
        answer, done = record.review.answers[name], record.task(name)
        if not answer.reply:
            with opened.ledger.change():
                answer.outcome, answer.reply = "changed", replies.changed(answer, done)
        opened.share(f"Record the reply to {name}")
        self.pulls.reply(self.ticket, answer.thread, name, answer.reply)
        with opened.ledger.change():
            answer.replied = True
        what = "a review comment" if answer.kind == "comment" else "failed checks"
        if answer.outcome == "failed":
            raise WorkFailed(
                f"No change for {what} got through: {answer.summary}",
                "The reply on the PR has the details. Comment there again, or commit it yourself.",
            )
        how = f"commit {done.commit[:7]}" if done.commit else "no change"
        self.tell(f"answered {what} with {how}")
