"""The command that shows what the planner would see."""

from plan_to_pr.cli.session import Session
from plan_to_pr.core.text import count, one_line
from plan_to_pr.pipeline.tools.context_report import report_context


def context(session: Session, request: str, top: int | None, base: str | None) -> None:
    out, report = session.output, report_context(session.project, request, top, base)
    out.add(**vars(report))
    out.say((f"{count(report.indexed, 'file')} indexed on {report.base}", "dim"))
    width = min(60, max((len(file.path) for file in report.files), default=0))
    for place, file in enumerate(report.files, start=1):
        why = "; ".join(filter(None, [file.role, ", ".join(file.reasons)]))
        path = (f"{one_line(file.path):<{width}}", "cyan")
        out.say((f"{place:>3}. ", "dim"), path, f"  {file.shown:<9}  ", (why, "dim"), hang=None)
    out.next_step = 'Run `plan-to-pr plan "REQUEST"`. A file that the request names is shown first.'
