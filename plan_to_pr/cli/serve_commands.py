"""`serve` and `serve token`. The server is imported late, since it is an optional extra."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Annotated

import typer
from typer import Argument, Option

from plan_to_pr.cli.flags import Json

_EXTRA = ("fastapi", "uvicorn", "sqlalchemy", "alembic", "psycopg", "python_multipart")

serve_app = typer.Typer(rich_markup_mode=None)

Place = Annotated[
    str | None,
    Option(
        "--database",
        metavar="PATH|URL",
        envvar="CONTROL_PLANE_DATABASE",
        help="A SQLite file or a postgresql:// URL. Default: a file in your data folder.",
    ),
]


@contextmanager
def _with_server_extra(as_json: bool) -> Iterator[None]:
    from plan_to_pr.core.errors import UsageError

    try:
        if missing := [name for name in _EXTRA if find_spec(name) is None]:
            raise UsageError(
                f"The control plane needs the `server` extra; {missing[0]} is not installed.",
                "Install plan-to-pr[server]: in your clone of plan-to-pr, run "
                "`pipx install --force '.[server]'`, or `pip install '.[server]'`.",
            )
        yield
    except (Exception, KeyboardInterrupt) as error:
        from plan_to_pr.cli.invocation import fail

        raise typer.Exit(fail(error, as_json)) from None


@serve_app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8750,
    database: Place = None,
    workers: Annotated[int, Option(min=1, metavar="N", help="Server processes.")] = 1,
    lost_after: Annotated[
        int, Option(min=1, max=10**6, metavar="MINUTES", help="Silence after which a run is lost.")
    ] = 30,
    as_json: Json = False,
) -> None:
    """Run the control plane and its web console."""
    as_json = as_json or context.obj["as_json"]
    if context.invoked_subcommand:
        context.obj = {"as_json": as_json, "database": database}
        return
    with _with_server_extra(as_json):
        from plan_to_pr.control_plane.server import prepare

        server = prepare(database, host, port)
        tokens = {f"{new.role}_token": new.token for new in server.first_tokens}
        facts = {"url": server.url, "database": server.database.name, **tokens}
        typer.echo(json.dumps({"ok": True, **facts}) if as_json else _welcome(facts))
        server.run(workers, lost_after)


@serve_app.command()
def token(
    context: typer.Context,
    name: Annotated[
        str, Argument(metavar="NAME", help="Whose it is, as the audit log will show.")
    ] = "admin",
    agent: Annotated[bool, Option("--agent", help="For an agent, not an operator.")] = False,
    database: Place = None,
    as_json: Json = False,
) -> None:
    """Print a new token, straight from the database. Use it when the operator's is lost."""
    as_json = as_json or context.obj["as_json"]
    with _with_server_extra(as_json):
        from plan_to_pr.control_plane.server import issue_token

        role = "agent" if agent else "operator"
        new = issue_token(database or context.obj["database"], role, name)
        document = {"ok": True, **new.model_dump(mode="json")}
        typer.echo(json.dumps(document) if as_json else new.token)


def _welcome(facts: dict[str, str]) -> str:
    text = "Control plane: {url}\nDatabase:      {database}\n\n"
    if "operator_token" in facts:
        text += (
            "Open that address and sign in with this operator token:\n\n"
            "  {operator_token}\n\n"
            "To govern an agent, set these where it runs:\n\n"
            "  export PLAN_TO_PR_GOVERNANCE__URL={url}\n"
            "  export PLAN_TO_PR_GOVERNANCE_TOKEN={agent_token}\n\n"
            "Both tokens are shown only this once. "
        )
    return text.format_map(facts) + "`plan-to-pr serve token` makes a new operator token."
