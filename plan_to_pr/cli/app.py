"""The program: its list of commands. Their work is imported late, so that `--help` is quick."""

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable
from itertools import takewhile
from typing import Annotated, Any

import typer
from typer import Option

from plan_to_pr.cli import gates_commands, offers, plan_commands, project_commands, serve_commands
from plan_to_pr.cli.flags import Json, PlanId, Repo

app = typer.Typer(
    name="plan-to-pr",
    help="Turn one sentence into a plan and, once you approve, tickets and small draft PRs.",
    epilog='Start with `plan-to-pr demo`, or with `plan-to-pr plan "REQUEST"` in your repository.',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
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


def _install_completion(shell: str | None) -> None:
    if shell is not None:
        from plan_to_pr.cli.shells import install

        files = " and ".join(map(str, install(shell)))
        typer.echo(f"Completion for {shell} is in {files}. It works in each new shell.")
        raise typer.Exit


def _show_completion(shell: str | None) -> None:
    if shell is not None:
        from plan_to_pr.cli.shells import script_for

        typer.echo(script_for(shell), nl=False)
        raise typer.Exit


def _shell_flag(callback: Callable[[str | None], None], about: str) -> Any:
    return Option(metavar="[SHELL]", callback=callback, autocompletion=offers.shells, help=about)


@app.callback()
def shared_flags(
    context: typer.Context,
    repo: Repo = None,
    plan_id: PlanId = None,
    as_json: Json = False,
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    install_completion: Annotated[
        str | None, _shell_flag(_install_completion, "Make Tab complete in bash, zsh or fish.")
    ] = None,
    show_completion: Annotated[
        str | None, _shell_flag(_show_completion, "Print the script that does so.")
    ] = None,
) -> None:
    context.obj = {"repo": repo, "plan_id": plan_id, "as_json": as_json}


for command in (
    *(project_commands.demo, project_commands.init, project_commands.doctor),
    *(plan_commands.plan, plan_commands.revise, plan_commands.show, project_commands.status),
    *(plan_commands.approve, plan_commands.reject, plan_commands.ticket, plan_commands.execute),
    *(plan_commands.follow_up, project_commands.batch),
    *(plan_commands.restore, project_commands.clean),
):
    app.command()(command)
app.command("context")(project_commands.show_context)
gates_commands.register(app)
app.add_typer(serve_commands.serve_app, name="serve")


def _spelled_out(words: list[str]) -> list[str]:
    """The short forms that Typer has no way to declare."""
    match words:
        case ["help", *command]:
            return [*command, "--help"]
        case ["--install-completion" | "--show-completion"]:
            return [*words, os.environ.get("SHELL", "").rpartition("/")[2]]
    return words


def _keep_only(name: str) -> None:
    """Typer builds every command before it runs one, which takes longer than some of them do."""
    named = [c for c in app.registered_commands if c.callback and c.callback.__name__ == name]
    if named and named[0].name is None:
        app.registered_commands, app.registered_groups = named, []


def main() -> None:
    # Start-up makes many objects and little garbage, so collecting often only costs time.
    gc.set_threshold(400_000)
    atexit.register(gc.freeze)
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # In an ASCII locale, no path or command with an accent could be passed on.
        os.execv(sys.executable, [sys.executable, "-Xutf8", "-Pm", "plan_to_pr", *sys.argv[1:]])
    words = _spelled_out(sys.argv[1:])
    if words[:1] == ["__complete"]:
        from plan_to_pr.cli.completion import complete

        typer.echo("".join(f"{line}\n" for line in complete(app, words[1:])), nl=False)
        sys.exit(0)
    _keep_only(words[0] if words else "")
    try:
        code = app(words, prog_name="plan-to-pr", standalone_mode=False)
    except Exception as error:
        from plan_to_pr.cli.usage import refuse

        code = refuse(error, _wants_json())
    sys.exit(code)
