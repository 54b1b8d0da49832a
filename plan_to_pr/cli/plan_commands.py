"""The commands that take one plan through its phases, and their flags."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from plan_to_pr.cli import offers
from plan_to_pr.cli.flags import Base, Jobs, Json, PlanId, Repo, run


def plan(
    context: typer.Context,
    request: Annotated[
        str | None, Argument(metavar="REQUEST", help="What you want, in quotes.")
    ] = None,
    file: Annotated[
        Path | None,
        Option("--file", metavar="FILE", help="Read the request from this file; - is stdin."),
    ] = None,
    from_ticket: Annotated[
        str | None, Option(metavar="ID", help="Take the request from this ticket on the board.")
    ] = None,
    base: Base = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Turn a request into a plan of tickets and tasks. Nothing runs until you approve it."""
    run(context, "planning_actions:plan")


def revise(
    context: typer.Context,
    feedback: Annotated[str, Argument(metavar="FEEDBACK", help="What should change, in quotes.")],
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Have the model change the plan. Finished tasks are kept."""
    run(context, "planning_actions:revise")


def show(
    context: typer.Context,
    fetch: Annotated[bool, Option("--fetch", help="First catch up with other clones.")] = False,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Show one plan in full, with any failed diff and log."""
    run(context, "showing_actions:show")


def approve(
    context: typer.Context,
    yes: Annotated[bool, Option("--yes", "-y", help="Approve without being asked.")] = False,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Review the plan, and record your decision."""
    run(context, "approving_actions:approve")


def reject(
    context: typer.Context,
    reason: Annotated[str, Option(metavar="TEXT", help="Why; it is kept with the decision.")],
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Record that the plan must not be carried out."""
    run(context, "approving_actions:reject")


def ticket(
    context: typer.Context, plan_id: PlanId = None, repo: Repo = None, as_json: Json = False
) -> None:
    """File the approved plan's tickets on the board. `execute` does this first if needed."""
    run(context, "executing_actions:ticket")


def execute(
    context: typer.Context,
    tickets: Annotated[
        list[str] | None,
        Option(
            "--ticket",
            metavar="T",
            help="Only this ticket; repeatable.",
            autocompletion=offers.tickets,
        ),
    ] = None,
    jobs: Jobs = 4,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list the steps.")] = False,
    hint: Annotated[str | None, Option(metavar="TEXT", help="Advice for the failed task.")] = None,
    accept: Annotated[
        str | None,
        Option(
            metavar="TASK",
            help="Take your commit on the branch as this task.",
            autocompletion=offers.tasks,
        ),
    ] = None,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Make the branches, commits and draft PRs. Run it again to resume."""
    run(context, "executing_actions:execute")


def follow_up(
    context: typer.Context, plan_id: PlanId = None, repo: Repo = None, as_json: Json = False
) -> None:
    """Answer reviews and red CI, restack, and close what has merged."""
    run(context, "follow_up_actions:follow_up")


def restore(
    context: typer.Context,
    file: Annotated[
        str | None,
        Argument(
            metavar="FILE",
            help="Default: what is damaged or missing.",
            autocompletion=offers.state_files,
        ),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Every file that differs.")] = False,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Take a plan's state files back from its plan branch."""
    run(context, "project_actions:restore")
