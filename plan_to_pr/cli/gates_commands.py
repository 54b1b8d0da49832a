"""`gates` and its subcommands"""

import typer

from plan_to_pr.cli import harness_commands


def register(app: typer.Typer) -> None:
    gates = typer.Typer(
        help="Run gates, and test the gates themselves.",
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    harness_commands.register(gates)
    app.add_typer(gates, name="gates")
