"""Ask the model for one task's code, showing it the files that it needs or asks for."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from plan_to_pr.context.packing import Shown, pack_files
from plan_to_pr.context.ranking import rank
from plan_to_pr.context.selection import for_task
from plan_to_pr.context.snapshot import Sibling, Snapshot
from plan_to_pr.core.edits import CodeReply
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.spend import Stage
from plan_to_pr.core.text import digest
from plan_to_pr.gates.checked import Blocker
from plan_to_pr.llm.code_reply import parse_code_reply
from plan_to_pr.llm.conversation import Conversation
from plan_to_pr.llm.prompts import Refusal
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.work.draft import Draft
from plan_to_pr.pipeline.work.lint_settings import lint_settings
from plan_to_pr.workspace.detect import Commands

_MOST_REQUESTS = 2
_MOST_FILES_A_REQUEST = 10
_MOST_ALIKE = 2
_MOST_LINT_BYTES = 2400


class Coder:
    def __init__(
        self,
        opened: OpenPlan,
        prompter: Prompter,
        ticket: Ticket,
        draft: Draft,
        siblings: Mapping[str, Sibling],
        commands: Commands,
        purpose: str = "",
    ) -> None:
        self._prompter, self._draft, self._siblings = prompter, draft, siblings
        self._repo = opened.project.repo
        task, record = draft.task, opened.execution.tickets[ticket.id]
        state = record.task(task.id)
        self._conversation = Conversation(
            prompter.caller,
            opened.project.progress,
            content=digest([task.fingerprint(), state.hint, *filter(None, [purpose])])[:16],
            attempt=state.attempt,
            ticket=ticket.id,
            task=task.id,
        )
        left = opened.execution.unfinished(ticket)
        earlier = [
            {"task": done, "files": opened.execution.tickets[owner.id].task(done.id).files}
            for owner in [*reversed(opened.plan.ancestors(ticket)), ticket]
            for done in owner.tasks
            if done not in opened.execution.unfinished(owner)
        ]
        before = Snapshot(self._repo, draft.parent)
        lint_room = min(_MOST_LINT_BYTES, prompter.caller.prompt_bytes // 20)
        self._values: dict[str, Any] = {
            "plan": opened.plan,
            "request": opened.plan.request,
            "ticket": ticket,
            "task": task,
            "earlier": earlier,
            "later": [other for other in left if other is not task],
            "commands": [command for command in (commands.lint, commands.test) if command],
            "lint_settings": lint_settings(before, lint_room) if commands.lint else {},
            "hint": state.hint,
        }
        found = record.discovery
        made = [path for done in reversed(ticket.tasks) for path in record.task(done.id).files]
        folders = {path.rpartition("/")[0] for path in task.create}
        alike = [path for path in siblings if path.rpartition("/")[0] in folders]
        self._suggested = [*found.modify, *found.create, *found.read, *made, *alike[:_MOST_ALIKE]]
        self._asked: list[str] = []
        self._focus = f"{task.title}\n{task.description}\n{ticket.title}"
        self._index = before.index
        self._ranked = rank(self._index, self._focus)
        self._requests_left = _MOST_REQUESTS
        self._shown: dict[str, Shown] = {}

    def write(self, failure: Blocker | None = None) -> str | None:
        """Applies a reply to the draft. If the model sees nothing to change, gives its reason."""
        while True:
            stage, template = self._step(failure)
            prompt = partial(self._prompt, template, failure)
            reply = self._conversation.ask(stage, prompt, self._take)
            if reply.edits:
                return None
            if not reply.needs:
                return reply.no_change
            self._requests_left -= 1
            self._asked += reply.needs[:_MOST_FILES_A_REQUEST]

    def _step(self, failure: Blocker | None) -> tuple[Stage, str]:
        """The call's stage and template."""
        return ("repair", "repair.md") if failure else ("code", "code.md")

    def _take(self, text: str) -> CodeReply:
        reply = parse_code_reply(text)
        if reply.needs and not self._requests_left:
            raise UnusableReply("NEED can be used twice a task at most. Work from what is shown.")
        if reply.needs:
            # Edits written without a file that the model says it needs are a guess.
            reply.edits = []
        elif reply.edits:
            self._draft.apply(reply, self._shown)
        return reply

    def _prompt(self, name: str, failure: Blocker | None, refusal: Refusal | None) -> str:
        draft, task = self._draft, self._draft.task
        values = {"failure": failure, "refusal": refusal, "may_ask": self._requests_left > 0}
        values |= self._values
        picks = for_task(
            self._index,
            self._ranked,
            present=self._repo.tree(draft.tree),
            asked=self._asked,
            written=[*task.written, *draft.wanted],
            used=task.uses,
            suggested=self._suggested,
        )
        # In a file too large to show whole, the lines that a failure names matter too.
        focus = f"{self._focus}\n{failure.log[-2000:] if failure else ''}"
        snapshot = Snapshot(self._repo, draft.tree, self._siblings)
        files = pack_files(snapshot, picks, self._prompter.room(name, **values), focus)
        self._shown = {file.path: file for file in files}
        return self._prompter.render(name, files=files, **values)
