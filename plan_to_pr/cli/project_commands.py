"""The commands about a whole repository, and their flags."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from plan_to_pr.cli import offers
from plan_to_pr.cli.flags import Base, Jobs, Json, OnlyPlan, Repo, run


def demo(
    context: typer.Context,
    folder: Annotated[
        Path | None,
        Option("--dir", metavar="DIR", help="Where to put it. Default: a scratch folder."),
    ] = None,
    live: Annotated[bool, Option("--live", help="Use your model, not recorded replies.")] = False,
    as_json: Json = False,
) -> None:
    """Run all four phases on a bundled sample project. Needs no key."""
    run(context, "demo_action:demo")


def init(
    context: typer.Context,
    board: Annotated[
        str | None, Option(metavar="URL", help="Use the board at this address, and map its lists.")
    ] = None,
    schedule: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="Also write a nightly job: github, gitlab or cron.",
            autocompletion=offers.schedulers,
        ),
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Write a commented config from what the repository shows."""
    run(context, "project_actions:init")


def doctor(
    context: typer.Context,
    run_checks: Annotated[
        bool, Option("--run-checks", help="Run setup, test and lint afresh, even with no sandbox.")
    ] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Check keys, access and commands, without a model call."""
    run(context, "project_actions:doctor")


def status(
    context: typer.Context, plan_id: OnlyPlan = None, repo: Repo = None, as_json: Json = False
) -> None:
    """Show the progress, links and cost of all plans."""
    run(context, "showing_actions:status")


def show_context(
    context: typer.Context,
    request: Annotated[str, Argument(metavar="REQUEST", help="What you want, in quotes.")],
    top: Annotated[int | None, Option(min=1, metavar="K", help="Only the K best files.")] = None,
    base: Base = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List the files that a model would see for a request."""
    run(context, "context_actions:context")


def batch(
    context: typer.Context,
    requests: Annotated[
        Path | None,
        Option(metavar="FILE", help="Requests: a line each, a Markdown list, or CSV; - is stdin."),
    ] = None,
    label: Annotated[
        str | None, Option(metavar="NAME", help="Plan the board's open tickets with this label.")
    ] = None,
    jobs: Jobs = 4,
    retry_parked: Annotated[
        bool, Option("--retry-parked", help="Also try what has failed too often.")
    ] = False,
    plan_id: OnlyPlan = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Follow up PRs, execute approved plans and plan new requests. Never asks or approves."""
    run(context, "unattended_actions:batch")


def clean(
    context: typer.Context,
    everything: Annotated[
        bool, Option("--all", help="Also unfinished plans' worktrees, and failed drafts.")
    ] = False,
    plan_id: OnlyPlan = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Remove finished plans' worktrees. Branches and plans stay."""
    run(context, "project_actions:clean")
