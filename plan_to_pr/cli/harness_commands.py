"""The commands that test gates, and their flags. The work is imported late."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from plan_to_pr.cli import offers
from plan_to_pr.cli.flags import Json, Repo, run

Builtin = Annotated[bool, Option("--builtin", help="The built-in gates, not the repository's.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Runs at once. Default: one a core.")]


def register(gates_app: typer.Typer) -> None:
    for command in (check, test, mutate, probe):
        gates_app.command()(command)


def check(
    context: typer.Context,
    adopt: Annotated[
        bool, Option("--adopt", help="First add the hooks that are armed to the registry.")
    ] = False,
    builtin: Builtin = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Hold the registry against the runners, the cases and what is really armed."""
    run(context, "harness_actions:check")


def test(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        Argument(metavar="[GATE[/CASE]]...", help="Default: all.", autocompletion=offers.cases),
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    jobs: Jobs = None,
    builtin: Builtin = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Run each gate's cases."""
    run(context, "harness_actions:test")


def mutate(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        Argument(metavar="[GATE]...", help="Default: all.", autocompletion=offers.tested_gates),
    ] = None,
    changed: Annotated[bool, Option("--changed", help="Only what a diff touches.")] = False,
    base: Annotated[
        str | None,
        Option(
            metavar="REF",
            help="What --changed compares with. Default: HEAD.",
            autocompletion=offers.branches,
        ),
    ] = None,
    timeout: Annotated[
        float | None, Option(min=0.01, metavar="SECONDS", help="When a mutant counts as hung.")
    ] = None,
    jobs: Jobs = None,
    builtin: Builtin = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Break each runner a little, on a copy, and require a case to go red."""
    run(context, "harness_actions:mutate")


def probe(
    context: typer.Context,
    gate: Annotated[
        str, Argument(metavar="GATE", help="The gate's name.", autocompletion=offers.all_gates)
    ],
    threshold: Annotated[
        float | None, Option(metavar="PERCENT", help="The precision needed to block. Default: 90.")
    ] = None,
    rev: Annotated[
        str | None,
        Option(metavar="REF", help="Whose history. Default: HEAD.", autocompletion=offers.branches),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, max=10**6, metavar="N", help="Newest changes. Default: 100.")
    ] = None,
    triage: Annotated[Path | None, Option(metavar="FILE", help="Another triage file.")] = None,
    replay: Annotated[bool, Option("--replay", help="Replay again; labels are kept.")] = False,
    jobs: Jobs = None,
    builtin: Builtin = False,
    repo: Repo = None,
    as_json: Json = False,
) -> None:
    """Replay a gate over history; once its accusations are labelled, report its precision."""
    run(context, "harness_actions:probe")
