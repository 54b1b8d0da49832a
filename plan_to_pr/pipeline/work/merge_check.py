"""After a run: do the tickets' branches merge with each other?"""

from collections.abc import Iterator
from itertools import combinations

from plan_to_pr.core.execution import Conflict, MergeCheck
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.workspace.repository import Repository
from plan_to_pr.workspace.trial_merge import try_merge


def check_merges(opened: OpenPlan) -> None:
    """A conflict is recorded, and fails nothing: each PR is sound on its own."""
    plan, records = opened.plan, opened.execution.tickets
    heads = {
        ticket.id: record.head
        for ticket in sorted(plan.tickets, key=lambda ticket: len(plan.ancestors(ticket)))
        if (record := records.get(ticket.id)) and record.head and record.has_commits
        if not record.merged
    }
    found = _merge_all(opened.project.repo, plan, heads) if len(heads) > 1 else None
    if found != opened.execution.merge_check:
        with opened.ledger.change():
            opened.execution.merge_check = found


def _merge_all(repo: Repository, plan: PlanContent, heads: dict[str, str]) -> MergeCheck:
    names = list(heads)
    together = heads[names[0]]
    for place, name in enumerate(names[1:], start=2):
        if (merged := try_merge(repo, together, heads[name])) is None:
            return MergeCheck(result="unchecked")
        if merged.conflicts is not None:
            # Three branches can conflict where no two of them do.
            group = Conflict(tickets=names[:place], paths=merged.conflicts)
            pairs = list(_conflicting_pairs(repo, plan, heads))
            return MergeCheck(result="conflicts", conflicts=pairs or [group])
        together = merged.commit
    return MergeCheck(result="clean")


def _conflicting_pairs(
    repo: Repository, plan: PlanContent, heads: dict[str, str]
) -> Iterator[Conflict]:
    """A conflict that a ticket merely inherits from its parent is told once, for the parent."""
    lines = {name: {name, *(t.id for t in plan.ancestors(plan.ticket(name)))} for name in heads}
    told: dict[frozenset[str], set[str]] = {}
    for first, second in combinations(heads, 2):
        merged = try_merge(repo, heads[first], heads[second])
        if merged and merged.conflicts is not None:
            above = [paths for pair, paths in told.items() if pair <= lines[first] | lines[second]]
            own = sorted(set(merged.conflicts).difference(*above))
            told[frozenset((first, second))] = set(merged.conflicts)
            if own or not above:
                yield Conflict(tickets=[first, second], paths=own)
