"""A finished ticket's branch is pushed and gets its draft PR."""

from plan_to_pr.core.inert import inert_markdown
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Link
from plan_to_pr.core.services import PullContent, Reviews
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.pages.parts import link, page
from plan_to_pr.pipeline.pages.pull import pull_body
from plan_to_pr.pipeline.publish.destination import open_forge
from plan_to_pr.pipeline.publish.exactly_once import marker_for
from plan_to_pr.pipeline.publish.publishing import open_publisher, search_start
from plan_to_pr.pipeline.publish.pull_template import pull_template
from plan_to_pr.pipeline.standing import require_approval
from plan_to_pr.pipeline.work.ticket_branch import follows_template
from plan_to_pr.state.folder import PLAN_PAGE
from plan_to_pr.workspace import origin

_CLOSE_ON_MERGE = ("github", "gitea", "gitlab")


def push_branch(opened: OpenPlan, ticket: Ticket, head: str, replacing: str | None = None) -> None:
    project, branch = opened.project, opened.execution.tickets[ticket.id].branch
    project.progress.step(ticket.id, "pushing")
    # The record first: whoever finds the branch on origin then finds its evidence too.
    opened.share(f"Prepare to push {ticket.id}")
    opened.before_write("push")
    as_set = follows_template(opened, ticket, branch)
    origin.push(project.repo, head, branch, opened.plan.id, as_set=as_set, replacing=replacing)


class Delivery:
    def __init__(self, opened: OpenPlan) -> None:
        self._opened = opened
        place = opened.plan.destination.forge
        self.forge = open_forge(opened.project, place, opened.folder.path)
        self.publisher = open_publisher(opened, "forge", self.forge)
        if opened.execution.forge != place:
            opened.execution.forge = place
            for record in opened.execution.tickets.values():
                record.pull = None

    def deliver(self, ticket: Ticket, head: str, filed: Link) -> None:
        opened, forge = self._opened, self.forge
        plan, repo, record = opened.plan, opened.project.repo, opened.execution.tickets[ticket.id]
        require_approval(opened.project, opened.folder, plan)
        if plan.destination.push and head != origin.known_tip(repo, record.branch):
            push_branch(opened, ticket, head)
        target = self._target(ticket)
        body = pull_body(plan, ticket, record, repo.tree_id(head), target, filed)
        content = PullContent(
            marker=marker_for("pr", plan.id, ticket.id),
            ticket_id=ticket.id,
            title=ticket.title,
            body=page(inert_markdown(body).rstrip("\n"), self._links(filed, target)),
            since=search_start(plan),
            branch=record.branch,
            target=target,
            template="" if record.pull else self._template(),
        )
        pull = self.publisher.pull(forge, content, record.pull)
        with opened.ledger.change_ticket(ticket.id):
            record.pull = pull
            if plan.destination.push:
                record.review.saw_on_origin(head)

    def _links(self, filed: Link, target: str) -> str:
        if not isinstance(self.forge, Reviews):
            return ""
        plan, branch = self._opened.plan, self._opened.branch
        place, url = (
            plan.destination.forge,
            self.forge.file_url(branch.name, PLAN_PAGE),
        )
        text = f"{link('Read the plan', Link(key=plan.id, url=url), place)}."
        # Gitea would close it on a merge into the parent's branch.
        closes = place == plan.destination.board and target == plan.base
        return (
            f"Closes #{filed.key}. {text}" if closes and place.provider in _CLOSE_ON_MERGE else text
        )

    def _template(self) -> str:
        project, plan = self._opened.project, self._opened.plan
        if not isinstance(self.forge, Reviews):
            return ""
        # From the base: a parent's branch holds what a model wrote.
        base = project.known_base_commit(plan.base, plan.destination.push)
        return pull_template(project.repo, base) if base else ""

    def _target(self, ticket: Ticket) -> str:
        for ancestor in self._opened.plan.ancestors(ticket):
            record = self._opened.execution.tickets[ancestor.id]
            if record.has_commits and not record.merged:
                return record.branch
        return self._opened.plan.base
