"""The flags that commands share, and the step from a command to its action."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from plan_to_pr.cli import offers

Repo = Annotated[
    Path | None,
    Option("--repo", metavar="DIR", help="The repository. Default: the one you are in."),
]
PlanId = Annotated[
    str | None,
    Option(
        "--plan",
        metavar="ID",
        help="The plan. Default: the newest made here.",
        autocompletion=offers.plans,
    ),
]
OnlyPlan = Annotated[
    str | None,
    Option(
        "--plan",
        metavar="ID",
        help="Only this plan. Default: all.",
        autocompletion=offers.plans,
    ),
]
Base = Annotated[
    str | None,
    Option(
        metavar="BRANCH",
        help="The branch to build on. Default: origin's default, else the current one.",
        autocompletion=offers.bases,
    ),
]
Jobs = Annotated[int, Option(min=1, metavar="N", help="Tickets to work on at once.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document on stdout.")]


def run(context: typer.Context, action: str) -> None:
    """Hand the command's flags, with the shared ones given before it, to `module:function`."""
    from plan_to_pr.cli.invocation import invoke

    shared: dict[str, Any] = context.obj
    own = dict(context.params)
    flags = {name: own.pop(name, None) or shared[name] for name in shared}
    raise typer.Exit(invoke(action, own, **flags))
