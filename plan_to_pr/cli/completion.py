"""Answers the shell's Tab: `plan-to-pr __complete WORD... CURRENT`.

Typer's own completion validates the whole line and renders with rich, which takes over a second
in fish, and zsh evaluates its answer. So the line is walked here, and Typer only lists the options.
"""

import shlex
from contextlib import suppress
from typing import Any

import typer
from typer.core import TyperArgument, TyperGroup, TyperOption

_PATHS = {"DIR": ":folders", "FILE": ":files", "PATH|URL": ":files"}


def complete(app: typer.Typer, line: list[str]) -> list[str]:
    """Lines of a value, a tab and a description; or just `:files` or `:folders`."""
    *words, current = _split(line or [""])
    context, waiting = _walk(app, words)
    if waiting and (kind := _PATHS.get(waiting.metavar or "")):
        return [kind]
    target = waiting or (None if current.startswith("-") else _open_argument(context))
    items = (target or context.command).shell_complete(context, current)
    return [f"{item.value}\t{item.help or ''}" for item in items]


def _split(line: list[str]) -> list[str]:
    """`--flag=value` as two words. bash sends it as three, and leaves the quotes on."""
    words: list[str] = []
    for place, word in enumerate(line, start=1):
        if word == "=":
            words += [""] if place == len(line) else []
            continue
        with suppress(ValueError):
            [word] = shlex.split(word)
        words += word.split("=", 1) if word.startswith("--") else [word]
    return words


def _walk(app: typer.Typer, words: list[str]) -> tuple[typer.Context, TyperOption | None]:
    """The command that the words lead to, and the flag that still waits for its value."""
    context, waiting = _enter(typer.main.get_command(app), None), None
    for word in words:
        command = context.command
        flags = (p for p in command.params if isinstance(p, TyperOption) and word in p.opts)
        if waiting:
            context.params[waiting.name], waiting = word, None
        elif flag := next(flags, None):
            context.params[flag.name] = True
            waiting = None if flag.is_flag else flag
        elif isinstance(command, TyperGroup) and word in command.commands:
            context = _enter(command.commands[word], context)
        elif argument := _open_argument(context):
            context.params[argument.name] = word
    return context, waiting


def _enter(command: Any, parent: typer.Context | None) -> typer.Context:
    return typer.Context(command, parent, **command.context_settings)


def _open_argument(context: typer.Context) -> TyperArgument | None:
    arguments = (p for p in context.command.params if isinstance(p, TyperArgument))
    return next((p for p in arguments if p.nargs < 0 or p.name not in context.params), None)
