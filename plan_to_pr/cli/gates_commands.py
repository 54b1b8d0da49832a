"""`gates` and its subcommands"""

from typing import Annotated

import typer
from typer import Argument, Option

from plan_to_pr.cli import harness_commands, offers
from plan_to_pr.cli.flags import Json, Repo, run


def register(app: typer.Typer) -> None:
    gates = typer.Typer(
        help="Run gates, and test the gates themselves.",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    gates.command("list")(list_gates)
    gates.command("run")(run_gates)
    harness_commands.register(gates)
    app.add_typer(gates, name="gates")


def list_gates(context: typer.Context, repo: Repo = None, as_json: Json = False) -> None:
    """Show each gate's posture, source and trigger."""
    run(context, "gates_actions:list_gates")


def run_gates(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[GATE]...",
            help="Default: all but lint and test.",
            autocompletion=offers.all_gates,
        ),
    ] = None,
    staged: Annotated[bool, Option("--staged", help="Only what is staged.")] = False,
    base: Annotated[
        str | None,
        Option(
            metavar="REF",
            help="Also your commits since you left REF.",
            autocompletion=offers.branches,
        ),
    ] = None,
    intent: Annotated[
        str, Option(metavar="TEXT", envvar="PLAN_TO_PR_INTENT", help="What the change is for.")
    ] = "",
    hook: Annotated[bool, Option("--hook", help="Require an agent's JSON on stdin.")] = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Check your own diff, or the tool call that a coding agent sends on stdin."""
    run(context, "gates_actions:run")
