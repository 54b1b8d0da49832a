"""Run a batch, and show its summary however it ends."""

import os
from pathlib import Path

from plan_to_pr.cli.output import Output
from plan_to_pr.cli.session import Session
from plan_to_pr.pipeline.batch.running import Batch, BatchOptions
from plan_to_pr.pipeline.batch.summary import Summary, append_job_summary


def batch(
    session: Session, requests: str | None, label: str | None, jobs: int, retry_parked: bool
) -> None:
    out, project = session.output, session.project

    def announce(step: str) -> None:
        # Each plan has a T1 of its own.
        out.progress.settle()
        out.progress.note(step)

    options = BatchOptions(
        requests=None if requests is None else Path(requests),
        label=(project.config.batch.label if label is None else label.strip()),
        only=session.folder.id if session.plan_id else None,
        jobs=jobs,
        retry_parked=retry_parked,
    )
    run = Batch(project, options, announce)
    try:
        run.run()
    finally:
        _show(out, run.summary)
        _write_job_summary(out, run.summary)


def _show(out: Output, summary: Summary) -> None:
    out.add(**dict(summary))
    for title, items in summary.sections():
        out.say((title, "bold"))
        for item in items:
            out.say((item.subject or "batch", "cyan"), "  ", item.text, indent=2, hang=2)
            for detail in filter(None, (item.url and out.near(item.url), item.next_step)):
                out.say((detail, "dim"), indent=4)
        out.say()
    out.say(summary.totals())
    waiting = [*summary.awaiting_approval, *summary.parked]
    out.next_step = waiting[0].next_step if waiting else "Run `plan-to-pr batch` again later."


def _write_job_summary(out: Output, summary: Summary) -> None:
    # Not from a .env, which may have come with the clone and could name any file.
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            append_job_summary(Path(name), summary)
        except OSError as error:
            out.progress.warn(f"The job summary was not written to {name}: {error.strerror}.")
