"""Phase 1: a request becomes a plan, and feedback becomes a revision."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from plan_to_pr.context.packing import pack_files, pack_listing
from plan_to_pr.context.ranking import rank
from plan_to_pr.context.selection import for_plan
from plan_to_pr.context.snapshot import Snapshot
from plan_to_pr.core.errors import UnusableReply, WorkFailed
from plan_to_pr.core.execution import Execution
from plan_to_pr.core.files import remove_half_written
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.core.records import Pending, Plan
from plan_to_pr.core.text import digest
from plan_to_pr.llm.conversation import Conversation
from plan_to_pr.llm.json_reply import parse_json_reply
from plan_to_pr.llm.prompts import Refusal
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.plans.mending import mend
from plan_to_pr.pipeline.plans.plan_check import (
    as_list,
    plan_problems,
    plan_warnings,
    revision_problems,
)
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.prompter import Prompter
from plan_to_pr.pipeline.publish.destination import resolve_destination
from plan_to_pr.pipeline.user_text import accept_text
from plan_to_pr.state.folder import PENDING, PLAN, PlanFolder
from plan_to_pr.state.ledger import Ledger
from plan_to_pr.state.plan_branch import branch_prefix


def make_plan(
    project: Project, request: str, base: str | None = None, plan_id: str | None = None
) -> PlanFolder:
    """The same request, after a run that did not end well, goes on in the same folder."""
    request, base = accept_text(request, "request"), project.base_branch(base)
    destination = resolve_destination(project)
    commit = project.base_commit(base, destination.push)
    project.repo.identity()
    project.plans.require_room()
    content = digest(["plan", request, base])[:16]
    if plan_id:
        folder = PlanFolder(project.plans.path / plan_id)
    else:
        folder = project.plans.unfinished(content) or project.plans.new_folder(request)
    project.oversight.name_plan(folder.id)
    with project.plans.locked(folder.id):
        remove_half_written(folder.path)
        ledger = Ledger(folder)
        planner = _Planner(project, ledger, Prompter(project, ledger), commit)
        project.warn_of_unused_work(base)
        project.plans.ignore_self()
        project.repo.clear_stale_ref_locks(branch_prefix(folder.id))
        pending = folder.load(PENDING) or Pending(content=content, revision=0)
        if not folder.has(PLAN):
            written, mends = planner.ask(
                "plan",
                pending,
                content,
                {"base": base, "request": request},
                lambda plan: plan_problems(plan, project.repo, commit, Execution()),
            )
            plan = Plan(
                **dict(written),
                id=folder.id,
                request=request,
                created_at=datetime.now(UTC),
                base=base,
                destination=destination,
                mends=mends,
            )
            folder.save(PLAN, plan)
        OpenPlan(project, folder, folder.plan(), ledger).share("Write the plan")
    return folder


def revise_plan(opened: OpenPlan, feedback: str) -> None:
    feedback, old = accept_text(feedback, "feedback"), opened.plan
    project, folder, execution = opened.project, opened.folder, opened.execution
    project.repo.identity()
    content = digest(["revise", feedback])[:16]
    pending = folder.load(PENDING)
    if pending is None or pending.content != content:
        pending = Pending(content=content, revision=len(old.feedback))
    # Otherwise a kill fell after the revision was saved.
    if pending.revision == len(old.feedback):
        commit = opened.meet_base()
        planner = _Planner(project, opened.ledger, Prompter(project, opened.ledger), commit)
        written, mends = planner.ask(
            "revise",
            pending,
            digest([content, pending.revision, old.sha256()])[:16],
            _revision_values(old, execution, feedback),
            lambda plan: (
                revision_problems(old, plan, execution)
                + plan_problems(plan, project.repo, commit, execution, old.retired_ids)
            ),
        )
        dropped = [name for name in old.ids() if name not in written.ids()]
        history = {"feedback": [*old.feedback, feedback], "retired_ids": old.retired_ids + dropped}
        opened.plan = old.model_copy(update={**dict(written), **history, "mends": mends})
        folder.save(PLAN, opened.plan)
    opened.share("Revise the plan")


def conclude(folder: PlanFolder) -> None:
    """The caller's very last step. From then on, the same words make a new plan or revision."""
    folder.remove(PENDING)


def _revision_values(plan: Plan, execution: Execution, feedback: str) -> dict[str, Any]:
    records = execution.tickets.items()
    return {
        "base": plan.base,
        "request": plan.request,
        "feedback": feedback,
        "earlier_feedback": plan.feedback,
        "plan_json": plan.model_dump_json(include=set(PlanContent.model_fields)),
        "finished": [t.id for ticket, t in plan.tasks() if t not in execution.unfinished(ticket)],
        "started": [name for name, record in records if record.has_commits],
        "merged": [name for name, record in records if record.merged],
        "failures": [record.failure for _, record in records if record.failure],
        "retired": plan.retired_ids,
    }


@dataclass(frozen=True)
class _Planner:
    project: Project
    ledger: Ledger
    prompter: Prompter
    commit: str

    def ask(
        self,
        stage: Literal["plan", "revise"],
        pending: Pending,
        content: str,
        values: dict[str, Any],
        find_problems: Callable[[PlanContent], list[str]],
    ) -> tuple[PlanContent, list[str]]:
        """The plan, and what had to be mended in it."""
        progress, folder = self.project.progress, self.ledger.folder
        folder.save(PENDING, pending)
        progress.step(stage, "reading the repository")
        snapshot = Snapshot(self.project.repo, self.commit, history_of=self.commit)
        focus = f"{values.get('feedback', '')}\n{values['request']}"
        ranked = rank(snapshot.index, focus)
        picks = for_plan(snapshot.index, ranked)
        best = [pick.path for pick in picks] + [file.path for file in ranked]
        mends: list[str] = []

        def write_prompt(refusal: Refusal | None) -> str:
            room = self.prompter.room(f"{stage}.md", refusal=refusal, **values)
            listing = pack_listing(snapshot.paths(), best, room // 3)
            room -= len(listing.encode())
            files = pack_files(snapshot, picks, room, focus)
            return self.prompter.render(
                f"{stage}.md", refusal=refusal, listing=listing, files=files, **values
            )

        def parse(reply: str) -> PlanContent:
            written, base = parse_json_reply(reply, PlanContent), snapshot.repo.tree(self.commit)
            plan, mends[:] = mend(written, base, self.ledger.execution)
            if problems := find_problems(plan):
                raise UnusableReply(f"The plan cannot be carried out:\n{as_list(problems)}")
            return plan

        progress.step(stage, "waiting for the model")
        conversation = Conversation(self.prompter.caller, progress, content, pending.attempt)
        try:
            plan = conversation.ask(stage, write_prompt, parse, PlanContent)
        except UnusableReply as error:
            folder.save(PENDING, pending.model_copy(update={"attempt": pending.attempt + 1}))
            progress.finish(stage, "no usable plan", ok=False)
            raise WorkFailed(
                error.message,
                "Run the same command again to ask afresh, reword it, or use a stronger model.",
            ) from None
        progress.finish(stage, "written", ok=True)
        for warning in plan_warnings(plan):
            progress.warn(warning)
        return plan, mends
