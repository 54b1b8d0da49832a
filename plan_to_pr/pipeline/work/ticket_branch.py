"""Give a ticket its branch, or find the one that it has."""

import re

from plan_to_pr.core.errors import BranchBusy
from plan_to_pr.core.execution import TicketRecord
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Plan
from plan_to_pr.core.service_config import DEFAULT_BRANCH
from plan_to_pr.core.text import slugify
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.publish.places import LOCAL
from plan_to_pr.pipeline.reconcile import is_expendable, read_branch
from plan_to_pr.state.folder import TICKETS
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.branches import move_branch


def branch_name(plan: Plan, ticket: Ticket, template: str = DEFAULT_BRANCH, key: str = "") -> str:
    slug = slugify(ticket.title, 40, "work")
    return template.format(plan=plan.id, ticket=ticket.id.lower(), key=key, slug=slug)


def planned_branch(opened: OpenPlan, ticket: Ticket) -> str:
    return branch_name(
        opened.plan, ticket, opened.project.config.forge.branch, _key(opened, ticket)
    )


def follows_template(opened: OpenPlan, ticket: Ticket, branch: str) -> bool:
    """With any slug, since a revision can change the title."""
    plan, template = opened.plan, opened.project.config.forge.branch
    name = template.format(
        plan=plan.id, ticket=ticket.id.lower(), key=_key(opened, ticket), slug=" "
    )
    pattern = "[a-z0-9-]+".join(map(re.escape, name.split(" ")))
    return branch != plan.base and re.fullmatch(pattern, branch) is not None


def _key(opened: OpenPlan, ticket: Ticket) -> str:
    plan, filed = opened.plan, opened.folder.load(TICKETS)
    published = filed.tickets.get(ticket.id) if filed else None
    # Every plan has a local ticket T1.
    if plan.destination.board.provider == LOCAL:
        return f"{plan.id}-{ticket.id.lower()}"
    return re.sub(r"[^\w-]+", "-", published.link.key) if published else "KEY"


def open_branch(opened: OpenPlan, ticket: Ticket, base: str) -> str:
    """Its head, which the local branch is then at."""
    repo, records = opened.project.repo, opened.execution.tickets
    start = _starting_point(opened, ticket, base)
    if ticket.id not in records:
        _start_record(opened, ticket, start)
    record = records[ticket.id]
    local = repo.tip(record.branch)
    # A branch that failed before its first commit starts over, to pick up a mended base.
    starts_over = record.failure or record.depends_on != ticket.depends_on
    if starts_over and record.base_commit != start and _is_empty(opened, record, start):
        if local and local == record.head:
            move_branch(repo, record.branch, start, local)
            local = start
        with opened.ledger.change():
            record.base_commit, record.head = start, None
    head = record.head or local or record.base_commit
    if local and not repo.is_ancestor(local, head) and not is_expendable(repo, record, local):
        head = local
    _require_origin_behind(opened, record, head)
    if local != head:
        move_branch(repo, record.branch, head, local)
    with opened.ledger.change():
        record.head, record.depends_on = head, ticket.depends_on
    return head


def _start_record(opened: OpenPlan, ticket: Ticket, start: str) -> None:
    repo, name = opened.project.repo, planned_branch(opened, ticket)
    record = TicketRecord(branch=name, base_commit=start, depends_on=ticket.depends_on)
    # A restored execution.json can be older than the branch.
    if tip := repo.tip(name):
        record.base_commit = repo.merge_base(start, tip) or start
        read_branch(repo, opened.plan, ticket, record, tip)
    with opened.ledger.change() as execution:
        execution.tickets[ticket.id] = record


def _is_empty(opened: OpenPlan, record: TicketRecord, start: str) -> bool:
    """Also when a kill fell between moving the branch to a new start and recording that."""
    if not record.has_commits or not record.head:
        return True
    committed = any(task.commit for task in record.tasks.values())
    return not committed and opened.project.repo.is_ancestor(record.head, start)


def _starting_point(opened: OpenPlan, ticket: Ticket, base: str) -> str:
    parent = opened.execution.tickets.get(ticket.depends_on or "")
    return parent.head if parent and parent.head and not parent.merged else base


def _require_origin_behind(opened: OpenPlan, record: TicketRecord, head: str) -> None:
    repo, branch = opened.project.repo, record.branch
    theirs = opened.plan.destination.push and origin.known_tip(repo, branch)
    if theirs and not repo.is_ancestor(theirs, head):
        raise BranchBusy(
            f"{branch} has diverged between this clone and origin. Both are kept.",
            f"Merge origin/{branch} into it, then run the same command again.",
        )
