"""The flags that commands share, and the step from a command to its action."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

Repo = Annotated[
    Path | None,
    Option("--repo", metavar="DIR", help="The repository. Default: the one you are in."),
]
PlanId = Annotated[
    str | None, Option("--plan", metavar="ID", help="The plan. Default: the newest made here.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document on stdout.")]


def run(context: typer.Context, action: str) -> None:
    """Hand the command's flags, with the shared ones given before it, to `module:function`."""
    from plan_to_pr.cli.invocation import invoke

    shared: dict[str, Any] = context.obj
    own = dict(context.params)
    flags = {name: own.pop(name, None) or shared[name] for name in shared}
    raise typer.Exit(invoke(action, own, **flags))
