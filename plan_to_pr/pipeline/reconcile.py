"""Git is the authority on what is finished: set the records right by the branches."""

from plan_to_pr.core.execution import Execution, TaskRecord, TicketRecord
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Plan
from plan_to_pr.state.plan_branch import branch_prefix
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.repository import Repository
from plan_to_pr.workspace.restack import fork_point
from plan_to_pr.workspace.squash import is_squash_of

PLAN_TRAILER = "Plan-To-PR-Plan"
TASK_TRAILER = "Plan-To-PR-Task"
_MOST_SQUASH_CANDIDATES = 20


def reconcile(repo: Repository, plan: Plan, execution: Execution, base: str | None) -> None:
    """Changes `execution` in memory only."""
    for ticket in sorted(plan.tickets, key=lambda ticket: len(plan.ancestors(ticket))):
        record = execution.tickets.get(ticket.id)
        if record is None or record.merged:
            continue
        remote = origin.known_tip(repo, record.branch) if plan.destination.push else None
        tip = _newer(repo, record, repo.tip(record.branch), remote)
        if base and tip != record.head and not repo.resolve(record.base_commit):
            # The history that it started from has been rewritten and pruned.
            record.base_commit = base
        if base and not execution.unfinished(ticket) and has_merged(repo, plan, record, tip, base):
            record.merged, record.head = True, tip or record.head
        elif tip != record.head:
            if base and tip and record.pull and not repo.is_ancestor(record.base_commit, tip):
                start = _find_new_start(repo, plan, execution, ticket, tip, base)
                record.base_commit = start or record.base_commit
            read_branch(repo, plan, ticket, record, tip)


def branches_elsewhere(plan_id: str, execution: Execution) -> list[str]:
    """Those that `forge.branch` has put outside the plan's prefix."""
    names = (record.branch for record in execution.tickets.values() if not record.merged)
    return [name for name in names if not name.startswith(branch_prefix(plan_id))]


def _newer(
    repo: Repository, record: TicketRecord, local: str | None, remote: str | None
) -> str | None:
    if not local or not remote or local == remote:
        return local or remote
    return (
        remote if is_expendable(repo, record, local) or repo.is_ancestor(local, remote) else local
    )


def is_expendable(repo: Repository, record: TicketRecord, local: str) -> bool:
    """Origin has had all of it, or all but an answer that the stored replies make again."""
    review = record.review
    unsent = {record.task(name).checked_tree for name, a in review.answers.items() if not a.reply}
    if unsent and repo.tree_id(local) in unsent:
        return repo.parent(local) in review.seen_on_origin
    return local in review.seen_on_origin


def _find_new_start(
    repo: Repository, plan: Plan, execution: Execution, ticket: Ticket, tip: str, base: str
) -> str | None:
    """For a branch that a person has rebased, or a run that was killed before it could say so."""
    parents = (execution.tickets.get(parent.id) for parent in plan.ancestors(ticket))
    heads = [h for p in parents if p for h in (p.head, *p.review.seen_on_origin) if h]
    start = fork_point(repo, tip, [base, *heads])
    return start if start != tip else None


def read_branch(
    repo: Repository, plan: Plan, ticket: Ticket, record: TicketRecord, tip: str | None
) -> None:
    commits = repo.commits(tip, since=record.base_commit) if tip else []
    ours = (commit for commit in commits if commit.trailers.get(PLAN_TRAILER) == plan.id)
    by_task = {commit.trailers.get(TASK_TRAILER): commit.sha for commit in ours}
    for task_id in {*record.tasks, *(task.id for task in ticket.tasks if task.id in by_task)}:
        record.tasks.setdefault(task_id, TaskRecord()).commit = by_task.get(task_id)
    if record.failure and record.failure.task in by_task:
        record.failure = None
    record.head = tip


def has_merged(
    repo: Repository, plan: Plan, record: TicketRecord, tip: str | None, base: str
) -> bool:
    """By history, by our trailers after a rebase or squash, or by content."""
    head = tip or record.head
    if not record.pull or head in (None, record.base_commit) or base == record.base_commit:
        return False
    if head and repo.is_ancestor(head, base):
        return True
    said = repo.messages(base, record.base_commit, f"{PLAN_TRAILER}: {plan.id}")
    lines = {line.strip() for line in said.split("\n")}
    committed = [task_id for task_id, task in record.tasks.items() if task.commit]
    if committed and all(f"{TASK_TRAILER}: {task_id}" in lines for task_id in committed):
        return True
    if not head or not repo.resolve(head):
        return _was_squashed_unseen(repo, record, base)
    changed = repo.changed_paths(record.base_commit, head)
    if not changed:
        return False
    # The base may have changed those files again since the squash.
    earlier = repo.commits_changing(changed[0], base, record.base_commit)
    candidates = dict.fromkeys([base, *earlier[:_MOST_SQUASH_CANDIDATES]]) if earlier else {}
    return any(set(changed).isdisjoint(repo.changed_paths(head, commit)) for commit in candidates)


def _was_squashed_unseen(repo: Repository, record: TicketRecord, base: str) -> bool:
    """A fresh clone lacks a deleted branch's commits, but the evidence names their tree."""
    evidence, start = record.evidence, record.base_commit
    if not evidence or evidence.head != record.head or not repo.resolve(start):
        return False
    paths = dict.fromkeys(path for task in record.tasks.values() for path in task.files)
    changing = (commit for path in paths for commit in repo.commits_changing(path, base, start))
    candidates = list(dict.fromkeys(changing))[:_MOST_SQUASH_CANDIDATES]
    return any(is_squash_of(repo, commit, start, evidence.tree) for commit in candidates)
