"""`batch` and its flags."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from plan_to_pr.cli.flags import Json, Repo, run


def batch(
    context: typer.Context,
    requests: Annotated[
        Path | None,
        Option(metavar="FILE", help="Requests: a line each, a Markdown list, or CSV; - is stdin."),
    ] = None,
    label: Annotated[
        str | None, Option(metavar="NAME", help="Plan the board's open tickets with this label.")
    ] = None,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Tickets to work on at once.")] = 4,
    retry_parked: Annotated[
        bool, Option("--retry-parked", help="Also try what has failed too often.")
    ] = False,
    plan_id: Annotated[
        str | None, Option("--plan", metavar="ID", help="Leave the other plans alone.")
    ] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Follow up PRs, execute approved plans and plan new requests. Never asks or approves."""
    run(context, "unattended_actions:batch")


def register(app: typer.Typer) -> None:
    app.command()(batch)
