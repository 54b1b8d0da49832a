"""A PR's description: what was done, what was checked, and what was not."""

from plan_to_pr.core.evidence import Evidence, Size, Verdict
from plan_to_pr.core.execution import TicketRecord
from plan_to_pr.core.markdown import code, inline, prose
from plan_to_pr.core.plan import Ticket
from plan_to_pr.core.records import Link, Plan
from plan_to_pr.pipeline.pages.parts import bullets, checklist, link, numbered, page, section
from plan_to_pr.state.plan_branch import branch_prefix


def pull_body(
    plan: Plan, ticket: Ticket, record: TicketRecord, head_tree: str, target: str, filed: Link
) -> str:
    evidence = record.evidence if record.evidence and record.evidence.tree == head_tree else None
    stacked = f"Stacked on {code(target)}: merge that first." if target != plan.base else ""
    dropped = [name for task in ticket.tasks for name in record.task(task.id).dropped]
    models = ", ".join(map(code, record.spend.models))
    facts = [
        f"Ticket: {link(ticket.id, filed, plan.destination.forge)}",
        f"Plan: {inline(plan.title)}, on the branch {code(branch_prefix(plan.id) + 'plan')}",
        f"Written by {models}: {record.spend.describe()}" if models else "",
    ]
    return page(
        prose(ticket.description),
        stacked,
        section("## Tasks", checklist(ticket, record)),
        section("## Acceptance criteria", _criteria(ticket, evidence)),
        section("## Checks", _checks(record, evidence)),
        section("## Size", _size(evidence.size) if evidence and evidence.size else ""),
        section("## Removed on purpose", bullets(map(code, dropped))),
        section("## Origin", bullets(filter(None, facts))),
    )


def _criteria(ticket: Ticket, evidence: Evidence | None) -> str:
    proofs = dict(zip(evidence.criteria, evidence.proofs, strict=False)) if evidence else {}
    lines = []
    for criterion in ticket.acceptance_criteria:
        proof = proofs.get(criterion)
        tests = ", ".join(map(code, proof.tests)) if proof else ""
        if proof and not proof.why_not:
            mark, why = "proven", f"{tests}: fails without the change and passes with it"
        else:
            mark, why = "unproven", inline(proof.why_not) if proof else "it was not checked"
            why += f" ({tests})" if proof and tests and proof.tests[0] not in proof.why_not else ""
        lines.append(f"**{mark}**: {inline(criterion)}\n   - {why}")
    return numbered(lines)


def _checks(record: TicketRecord, evidence: Evidence | None) -> str:
    if evidence is None:
        return "**Unchecked:** the branch has been changed since the checks last ran."
    # The criteria say the rest.
    whole = [
        v.model_copy(update={"detail": ""}) if v.gate == "proof" and v.result != "uncertain" else v
        for v in evidence.verdicts
    ]
    by_task = {name: task.verdicts for name, task in record.tasks.items() if task.commit}
    by_commit = {f"commit {sha[:7]}": verdicts for sha, verdicts in evidence.commits.items()}
    lines = [*_per_commit(by_task | by_commit, {v.gate for v in whole}), *whole]
    others = ", ".join(sha[:7] for sha in evidence.commits)
    return page(
        bullets(map(_verdict, lines)),
        f"Commits that were added to the branch, and checked here: {others}." if others else "",
        f"Commands ran without our keys, {inline(evidence.sandbox)}." if evidence.sandbox else "",
    ).rstrip("\n")


def _per_commit(verdicts: dict[str, list[Verdict]], judged_whole: set[str]) -> list[Verdict]:
    """A later commit's pass says nothing of an earlier one, so all that is amiss is listed."""
    by_gate: dict[str, list[tuple[str, Verdict]]] = {}
    for owner, own in verdicts.items():
        for verdict in own:
            by_gate.setdefault(verdict.gate, []).append((owner, verdict))
    lines = []
    for gate, found in by_gate.items():
        if gate in judged_whole:
            continue
        amiss = [(owner, verdict) for owner, verdict in found if verdict.result != "pass"]
        for result in dict.fromkeys(verdict.result for _, verdict in amiss or found):
            alike = [(owner, v.detail) for owner, v in found if v.result == result and v.detail]
            details = list(dict.fromkeys(detail for _, detail in alike))
            if amiss and (details[1:] or len(alike) < len(found)):
                details = [f"{owner}: {detail}" for owner, detail in alike]
            lines.append(Verdict(gate=gate, result=result, detail="; ".join(details)))
    return lines


def _verdict(verdict: Verdict) -> str:
    detail = f" ({inline(verdict.detail)})" if verdict.detail else ""
    return f"**{verdict.gate}: {verdict.label()}**{detail}"


def _size(size: Size) -> str:
    split = f"{size.source:,} source, {size.test:,} test, {size.doc:,} doc"
    warning = (
        f"**Too big to review well:** {size.to_review:,} lines to read, and the limit is "
        f"{size.limit:,}. Read it commit by commit, or have the ticket split."
    )
    lines = f"Lines changed: {split}, {size.generated:,} generated."
    return f"{lines}\n\n{warning}" if size.to_review > size.limit else lines
