"""What an action is handed: the output, and the project and plan that the flags name."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from plan_to_pr.cli.next_step import next_step_for
from plan_to_pr.cli.output import Output
from plan_to_pr.core.config_reader import Settings
from plan_to_pr.core.oversight import Oversight
from plan_to_pr.pipeline.governed import governed
from plan_to_pr.pipeline.open_plan import OpenPlan, open_plan
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.report import PlanReport, report_plan
from plan_to_pr.state.folder import PlanFolder

# The commands that can call a model or change something.
_GOVERNED = (
    *("init", "plan", "revise", "approve", "reject", "ticket", "execute", "follow-up", "batch"),
    *("restore", "clean"),
)


@dataclass
class Session:
    output: Output
    plan_id: str | None = None
    command: str = ""
    # Closed when the command ends, with its error if it has one.
    ending: ExitStack = field(default_factory=ExitStack)
    # Taken only once all else has gone well.
    last_step: Callable[[], None] | None = None

    @property
    def changes_things(self) -> bool:
        return self.command in _GOVERNED

    @cached_property
    def project(self) -> Project:
        project = Project.open(self.output.repo or Path(), self.output.progress)
        if not self.changes_things:
            return project
        return replace(project, oversight=self.ask_to_start(project.settings))

    def ask_to_start(self, settings: Settings) -> Oversight:
        return self.ending.enter_context(governed(settings, self.command, self.output.progress))

    @cached_property
    def folder(self) -> PlanFolder:
        folder = self.project.plans.pick(self.plan_id)
        self.project.oversight.name_plan(folder.id)
        return folder

    @contextmanager
    def opened(self) -> Iterator[OpenPlan]:
        with open_plan(self.project, self.folder) as opened:
            yield opened

    def report(self) -> PlanReport:
        """Also becomes the JSON result, and decides what to run next."""
        report = report_plan(self.project, self.folder)
        self.output.add(plan=report)
        self.output.next_step = next_step_for(report)
        return report
