"""Sets up exactly-once publishing for one plan."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from plan_to_pr.core.records import Plan
from plan_to_pr.core.services import Board, Forge
from plan_to_pr.core.text import digest
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.publish.destination import patience_for
from plan_to_pr.pipeline.publish.exactly_once import Intents, Publisher
from plan_to_pr.pipeline.publish.places import LOCAL, Kind


@dataclass(frozen=True)
class _IntentFiles:
    """An empty file for each. They stay in the clone that sent the request."""

    folder: Path

    def __contains__(self, marker: str) -> bool:
        return self._path(marker).exists()

    def add(self, marker: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path(marker).touch()

    def discard(self, marker: str) -> None:
        self._path(marker).unlink(missing_ok=True)

    def _path(self, marker: str) -> Path:
        return self.folder / digest(marker)[:32]


def open_publisher(opened: OpenPlan, kind: Kind, service: Board | Forge) -> Publisher:
    """It proves access first, so that no model call is spent on work that cannot be filed."""
    project, patience = opened.project, patience_for(opened.project, kind)
    patience.run_alone(kind, service.check)
    intents: Intents = _IntentFiles(project.repo.common_dir / "plan-to-pr" / "creating")
    # A local file cannot land late.
    if getattr(opened.plan.destination, kind).provider == LOCAL:
        intents = set[str]()
    action = "ticket" if kind == "board" else "pull request"
    return Publisher(patience, intents, partial(opened.before_write, action))


def search_start(plan: Plan) -> datetime:
    """Well before the plan was made, since the server's clock and zone are not ours."""
    return plan.created_at.astimezone(UTC) - timedelta(days=2)
