"""What an action is handed: the output, and the project and plan that the flags name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plan_to_pr.cli.next_step import next_step_for
from plan_to_pr.cli.output import Output
from plan_to_pr.pipeline.open_plan import OpenPlan, open_plan
from plan_to_pr.pipeline.project import Project
from plan_to_pr.pipeline.report import PlanReport, report_plan
from plan_to_pr.state.folder import PlanFolder


@dataclass
class Session:
    output: Output
    plan_id: str | None = None

    @cached_property
    def project(self) -> Project:
        return Project.open(self.output.repo or Path(), self.output.progress)

    @cached_property
    def folder(self) -> PlanFolder:
        return self.project.plans.pick(self.plan_id)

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
