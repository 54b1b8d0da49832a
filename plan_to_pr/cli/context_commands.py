"""`context`"""

from typing import Annotated

import typer
from typer import Argument, Option

from plan_to_pr.cli.flags import Json, Repo, run


def show_context(
    context: typer.Context,
    request: Annotated[str, Argument(help="What you want, in quotes.")],
    top: Annotated[int | None, Option(min=1, metavar="K", help="Only the K best files.")] = None,
    base: Annotated[str | None, Option(metavar="BRANCH", help="The branch to look at.")] = None,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """List the files that a model would be shown for a request, best first."""
    run(context, "context_actions:context")


def register(app: typer.Typer) -> None:
    app.command("context")(show_context)
