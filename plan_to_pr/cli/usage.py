"""What to say of a command line that does not parse."""

import re

import typer

from plan_to_pr.core.errors import ExitCode, UsageError


def refuse(error: Exception, as_json: bool) -> int:
    if isinstance(error, typer.TyperException):
        message = error.format_message()
        # With no command named, Typer's complaint is the help.
        if message.startswith("Usage:") and not as_json:
            typer.echo(message, err=True)
            return ExitCode.USAGE
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "plan-to-pr"
        error = UsageError(message, _advice(message, command))
    from plan_to_pr.cli.invocation import fail

    return fail(error, as_json)


def _advice(message: str, command: str) -> str:
    if "extra argument" in message and command.endswith((" plan", " revise", " context")):
        return f'Put the whole text in quotes: `{command} "..."`.'
    if re.match(r"No such command .\w+ ", message):
        return 'To plan that, run `plan-to-pr plan "REQUEST"`.'
    return f"Run `{command} --help`."
