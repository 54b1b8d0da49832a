"""The commands and their flags. The work is imported late, so that `--help` is quick."""

import atexit
import gc
import json
import os
import sys
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from plan_to_pr.cli import (
    context_commands,
    follow_up_commands,
    gates_commands,
    serve_commands,
    unattended_commands,
)
from plan_to_pr.cli.flags import Json, PlanId, Repo, run

app = typer.Typer(
    name="plan-to-pr",
    help="One sentence in; a plan, an approval gate, tickets and one small draft PR a ticket out.",
    epilog='Start with `plan-to-pr demo`, or with `plan-to-pr plan "REQUEST"` in your repository.',
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _wants_json() -> bool:
    """Known before the flags are parsed, since they may not parse."""
    flags = takewhile(lambda word: word != "--", sys.argv[1:])
    return any(word.partition("=")[0] == "--json" for word in flags)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        number = version("plan-to-pr")
        typer.echo(json.dumps({"version": number}) if _wants_json() else f"plan-to-pr {number}")
        raise typer.Exit


@app.callback()
def shared_flags(
    context: typer.Context,
    repo: Repo = None,
    plan_id: PlanId = None,
    as_json: Json = False,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    context.obj = {"repo": repo, "plan_id": plan_id, "as_json": as_json}


@app.command()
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


@app.command()
def init(
    context: typer.Context,
    board: Annotated[
        str | None, Option(metavar="URL", help="Use the board at this address, and map its lists.")
    ] = None,
    schedule: Annotated[
        str | None, Option(metavar="KIND", help="Also write a nightly job: github, gitlab or cron.")
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Write a commented config from what the repository shows."""
    run(context, "project_actions:init")


@app.command()
def doctor(
    context: typer.Context,
    run_checks: Annotated[
        bool, Option("--run-checks", help="Also run setup, test and lint on the base.")
    ] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Check keys, access and commands, without a model call."""
    run(context, "project_actions:doctor")


@app.command()
def plan(
    context: typer.Context,
    request: Annotated[str | None, Argument(help="What you want, in quotes.")] = None,
    file: Annotated[
        Path | None, Option("--file", metavar="FILE", help="Read the request here; - is stdin.")
    ] = None,
    from_ticket: Annotated[
        str | None, Option(metavar="ID", help="Take the request from this ticket on the board.")
    ] = None,
    base: Annotated[str | None, Option(metavar="BRANCH", help="The branch to build on.")] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Turn a request into a plan of tickets and tasks."""
    run(context, "planning_actions:plan")


@app.command()
def revise(
    context: typer.Context,
    feedback: Annotated[str, Argument(help="What should change, in quotes.")],
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Change the plan. Finished tasks are kept."""
    run(context, "planning_actions:revise")


@app.command()
def show(
    context: typer.Context,
    fetch: Annotated[bool, Option("--fetch", help="First catch up with other clones.")] = False,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Show one plan in full, with any failed diff and log."""
    run(context, "showing_actions:show")


@app.command()
def status(
    context: typer.Context, plan_id: PlanId = None, repo: Repo = None, as_json: Json = False
) -> None:
    """Show the progress, links and cost of all plans."""
    run(context, "showing_actions:status")


@app.command()
def approve(
    context: typer.Context,
    yes: Annotated[bool, Option("--yes", "-y", help="Approve without being asked.")] = False,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Review the plan, and record your decision."""
    run(context, "approving_actions:approve")


@app.command()
def reject(
    context: typer.Context,
    reason: Annotated[str, Option(metavar="TEXT", help="Why; it is kept with the decision.")],
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Record that the plan must not be carried out."""
    run(context, "approving_actions:reject")


@app.command()
def ticket(
    context: typer.Context, plan_id: PlanId = None, repo: Repo = None, as_json: Json = False
) -> None:
    """File the approved plan's tickets on the board."""
    run(context, "executing_actions:ticket")


@app.command()
def execute(
    context: typer.Context,
    tickets: Annotated[
        list[str] | None, Option("--ticket", metavar="T", help="Only this ticket; repeatable.")
    ] = None,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Tickets to work on at once.")] = 4,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list the steps.")] = False,
    hint: Annotated[str | None, Option(metavar="TEXT", help="Advice for the failed task.")] = None,
    accept: Annotated[
        str | None, Option(metavar="TASK", help="Take your commit on the branch as this task.")
    ] = None,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Make the branches, commits and draft PRs. Run it again to resume."""
    run(context, "executing_actions:execute")


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[str | None, Argument(help="Default: what is damaged or missing.")] = None,
    everything: Annotated[bool, Option("--all", help="Every file that differs.")] = False,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Take a plan's state files back from its plan branch."""
    run(context, "project_actions:restore")


@app.command()
def clean(
    context: typer.Context,
    everything: Annotated[
        bool, Option("--all", help="Also unfinished plans' worktrees, and failed drafts.")
    ] = False,
    plan_id: PlanId = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Remove finished plans' worktrees. Branches and plans stay."""
    run(context, "project_actions:clean")


follow_up_commands.register(app)
context_commands.register(app)
gates_commands.register(app)
unattended_commands.register(app)


app.add_typer(serve_commands.serve_app, name="serve")


def main() -> None:
    # Start-up makes many objects and little garbage, so collecting often only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # In an ASCII locale, no path or command with an accent could be passed on.
        os.execv(sys.executable, [sys.executable, "-Xutf8", "-Pm", "plan_to_pr", *sys.argv[1:]])
    if not _wants_json():
        app(prog_name="plan-to-pr")
    try:
        sys.exit(app(prog_name="plan-to-pr", standalone_mode=False))
    except typer.TyperException as error:
        from plan_to_pr.cli.invocation import refuse_flags

        sys.exit(refuse_flags(error.format_message()))
