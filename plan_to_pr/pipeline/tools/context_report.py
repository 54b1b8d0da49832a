"""What the planner would see for a request, for `context`. Scripts rely on these fields."""

from dataclasses import dataclass
from typing import Literal

from plan_to_pr.context.ranking import rank
from plan_to_pr.context.selection import Pick, for_plan
from plan_to_pr.context.snapshot import Snapshot
from plan_to_pr.core.text import well_formed
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.user_text import accept_text

Form = Literal["whole", "excerpt", "outline", "name only"]

_USUAL_TOP = 10


@dataclass(frozen=True)
class ContextFile:
    path: str
    shown: Form
    role: str | None
    score: float | None
    reasons: list[str]


@dataclass(frozen=True)
class ContextReport:
    base: str
    commit: str
    indexed: int
    files: list[ContextFile]


def report_context(
    project: Project, request: str, top: int | None, base: str | None
) -> ContextReport:
    """The best files, and then the rest of what is shown. Asks neither a model nor origin."""
    request, base = accept_text(request, "request"), project.base_branch(base)
    commit = project.base_commit(base, push=False)
    index = Snapshot(project.repo, commit, history_of=commit).index
    ranked = {file.path: file for file in rank(index, request)}
    picks = {pick.path: pick for pick in for_plan(index, list(ranked.values()))}
    paths = [
        path for place, path in enumerate(ranked) if place < (top or _USUAL_TOP) or path in picks
    ]
    files = [
        ContextFile(
            well_formed(path),
            _form(picks.get(path), project.repo.tree(commit)[path].size),
            picks[path].role if path in picks else None,
            round(ranked[path].score, 2) if path in ranked else None,
            ranked[path].reasons if path in ranked else [],
        )
        for path in list(dict.fromkeys([*paths, *picks]))[:top]
    ]
    return ContextReport(base, commit, len(index.facts), files)


def _form(pick: Pick | None, size: int) -> Form:
    if pick is None:
        return "name only"
    if size <= pick.most_bytes:
        return "whole"
    return "outline" if pick.as_outline else "excerpt"
