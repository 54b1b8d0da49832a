"""`gates` and its subcommands"""

import typer


def register(app: typer.Typer) -> None:
    """Add the commands to `app`."""
