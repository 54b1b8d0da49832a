"""Where every plan stands, here or on origin, at the cost of one fetch and no lock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from filelock import FileLock

from plan_to_pr.core.errors import DamagedState, PlanToPrError
from plan_to_pr.core.execution import Execution
from plan_to_pr.core.records import Plan
from plan_to_pr.pipeline.batch.requests import Request, names_of
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.standing import ApprovalState, standing_of
from plan_to_pr.state.folder import APPROVAL, EXECUTION, PLAN, PlanFolder, Record, StateFile
from plan_to_pr.state.plan_branch import BRANCH_ROOT
from plan_to_pr.state.plans import PLAN_BRANCH
from plan_to_pr.workspace import origin

# Not the tracking refs, which belong to whoever holds that plan's lock.
_SEEN = "refs/plan-to-pr-seen/"
_FILES = (PLAN.name, APPROVAL.name, EXECUTION.name)


@dataclass(frozen=True)
class Glance:
    plan: Plan
    approval: ApprovalState
    execution: Execution

    @property
    def is_approved(self) -> bool:
        return self.approval == "approved"

    @property
    def awaits_approval(self) -> bool:
        states = {self.execution.state_of(ticket) for ticket in self.plan.tickets}
        return self.approval not in ("approved", "rejected") and not states <= {"done", "dropped"}

    @cached_property
    def names(self) -> set[str]:
        return names_of(self.plan)


@dataclass(frozen=True)
class _Fetched(PlanFolder):
    """A plan's files as origin has them, with nothing written here."""

    files: Mapping[str, bytes | None] = field(default_factory=dict)

    def load(self, file: StateFile[Record]) -> Record | None:
        raw = self.files.get(file.name)
        try:
            return None if raw is None else file.parse(raw)
        except ValueError as error:
            raise DamagedState(
                f"{file.name} on origin's {BRANCH_ROOT}{self.id}/plan is damaged: {error}.",
                "Correct it on that branch, or delete the branch.",
            ) from None


class Survey:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._asks_origin = project.repo.origin is not None
        self._by_commit: dict[tuple[str, str], Glance | PlanToPrError] = {}
        self.on_origin: set[str] = set()
        self.plans: dict[str, Glance] = {}
        self.unreadable: dict[str, PlanToPrError] = {}

    def answers(self, request: Request) -> bool:
        """Whether it has a plan, in any state: one made by hand counts too."""
        if request.plan_id in self.plans or request.plan_id in self.unreadable:
            return True
        return any({request.plan_id, request.source} & seen.names for seen in self.plans.values())

    def open_pulls(self, without: str | None = None) -> int:
        others = (seen for plan_id, seen in self.plans.items() if plan_id != without)
        return sum(open_pulls(seen.plan, seen.execution) for seen in others)

    def look_here(self, folder: PlanFolder) -> None:
        """After this run has changed that plan."""
        if isinstance(glance := self._glance(folder), Glance):
            self.plans[folder.id] = glance

    def refresh(self) -> None:
        """`plans` is oldest first."""
        repo, plans = self._project.repo, self._project.plans
        here = {folder.id: folder for folder in plans.folders() if folder.has(PLAN)}
        ours, theirs = _by_plan(repo.tips(BRANCH_ROOT)), self._fetch()
        self.on_origin = set(theirs)
        # A plan whose folder was deleted lives on in its branch.
        commits = {plan_id: tip for plan_id, tip in ours.items() if plan_id not in here}
        for plan_id, tip in theirs.items():
            own = ours.get(plan_id)
            if own != tip and not (own and repo.is_ancestor(tip, own)):
                commits[plan_id] = tip
        self._read([pair for pair in commits.items() if pair not in self._by_commit])
        found = {name: self._glance(folder) for name, folder in here.items() if name not in commits}
        found |= {plan_id: self._by_commit[plan_id, tip] for plan_id, tip in commits.items()}
        sound = (glance for glance in found.values() if isinstance(glance, Glance))
        self.plans = {g.plan.id: g for g in sorted(sound, key=lambda g: g.plan.created_at)}
        self.unreadable = {n: e for n, e in found.items() if not isinstance(e, Glance)}

    def _fetch(self) -> dict[str, str]:
        repo = self._project.repo
        if not self._asks_origin:
            return {}
        refspec = f"+refs/heads/{BRANCH_ROOT}*/plan:{_SEEN}{BRANCH_ROOT}*/plan"
        with FileLock(repo.lock_path("survey")):
            for left_by_a_kill in (repo.common_dir / _SEEN).rglob("*.lock"):
                left_by_a_kill.unlink()
            fetch = (*origin.FETCH, "--prune", "--refmap=", "origin", refspec)
            fetched = origin.talk(repo, *fetch, timeout=600)
            if fetched.code == 0:
                return _by_plan(repo.tips(BRANCH_ROOT, _SEEN))
        error = origin.explained(repo, "fetch from", fetched.stderr)
        if self._project.plans.shared:
            raise error
        self._project.progress.warn(f"Only this clone's plans are seen. {error.message}")
        self._asks_origin = False
        return {}

    def _read(self, wanted: list[tuple[str, str]]) -> None:
        for plan_id, commit in wanted:
            found = {name: self._project.repo.look_up(f"{commit}:{name}") for name in _FILES}
            files = {n: f.content if f and f.kind == "blob" else None for n, f in found.items()}
            folder = _Fetched(self._project.plans.path / plan_id, files)
            self._by_commit[plan_id, commit] = self._glance(folder)

    def _glance(self, folder: PlanFolder) -> Glance | PlanToPrError:
        try:
            plan = folder.plan()
            approval = standing_of(self._project, folder, plan).state
            return Glance(plan, approval, folder.load(EXECUTION) or Execution())
        except PlanToPrError as error:
            return error


def open_pulls(plan: Plan, execution: Execution) -> int:
    return sum(has_open_pull(plan, execution, ticket.id) for ticket in plan.tickets)


def has_open_pull(plan: Plan, execution: Execution, ticket_id: str) -> bool:
    record = execution.tickets.get(ticket_id)
    if not record or not record.pull or record.merged:
        return False
    return execution.state_of(plan.ticket(ticket_id)) != "dropped"


def _by_plan(tips: Mapping[str, str]) -> dict[str, str]:
    return {found[1]: tip for name, tip in tips.items() if (found := PLAN_BRANCH.fullmatch(name))}
