"""A finished ticket's branch is pushed and gets its draft PR."""

from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.providers import PullContent
from plan_to_pr.core.records import Link
from plan_to_pr.pipeline.approval import require_approval
from plan_to_pr.pipeline.destination import open_forge
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.pages.pull import pull_body
from plan_to_pr.pipeline.publishing import marker_for, publish
from plan_to_pr.workspace import origin


class Delivery:
    def __init__(self, opened: OpenPlan) -> None:
        self._opened = opened
        place = opened.plan.destination.forge
        self._forge = open_forge(opened.project, place, opened.folder.path)
        if opened.execution.forge != place:
            opened.execution.forge = place
            for record in opened.execution.tickets.values():
                record.pull = None

    def deliver(self, ticket: Ticket, head: str, filed: Link) -> None:
        opened, forge = self._opened, self._forge
        plan, repo, record = opened.plan, opened.project.repo, opened.execution.tickets[ticket.id]
        require_approval(opened.project, opened.folder, plan)
        if plan.destination.push and head != repo.resolve(f"refs/remotes/origin/{record.branch}"):
            opened.project.progress.step(ticket.id, "pushing")
            origin.push(repo, head, record.branch)
        target = self._target(ticket)
        content = PullContent(
            marker=marker_for("pr", plan.id, ticket.id),
            ticket_id=ticket.id,
            title=ticket.title,
            body=pull_body(plan, ticket, record, repo.tree_id(head), target, filed),
            branch=record.branch,
            target=target,
        )
        pull = publish(content, record.pull, forge.find_pull, forge.create_pull, forge.update_pull)
        with opened.ledger.change_ticket(ticket.id):
            record.pull = pull

    def _target(self, ticket: Ticket) -> str:
        for ancestor in self._opened.plan.ancestors(ticket):
            record = self._opened.execution.tickets[ancestor.id]
            if record.has_commits and not record.merged:
                return record.branch
        return self._opened.plan.base
