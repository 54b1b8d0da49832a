"""Holds a command line against the real parser, Makefile and files, without running it."""

import re
import shlex
from functools import cache

import typer
from typer.core import TyperArgument, TyperOption

from plan_to_pr.cli.app import app
from tests.docs.pages import ROOT

PROGRAM = typer.main.get_command(app)
_END = {"|", "||", "&&", ";", "&", ">", ">>", "<", ")"}


def subcommands(command):
    return getattr(command, "commands", {})


def problems_in(line):
    """A value may be a placeholder or be left out; commands, flags and targets must exist."""
    lexer = shlex.shlex(re.sub(r"[\[\]]|\.\.\.|…", "", line), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = []
    for word in [*lexer, ";"]:
        if word in _END:
            yield from _problems(words)
            words = []
        elif words or not re.match(r"\w+=|exec$", word):
            words.append(word)


def _problems(words):
    program = words[0].rpartition("/")[2] if words else ""
    match [program, *words[1:]]:
        case ["plan-to-pr", *rest]:
            yield from _unknown_to_the_parser(rest)
        case ["make", *rest]:
            targets = (word for word in rest if re.fullmatch(r"[a-z][\w-]*", word))
            yield from (f"no make target {word}" for word in targets if word not in _targets())
        case ["python" | "python3", "-m", module, *_] if (ROOT / module.split(".")[0]).is_dir():
            path = ROOT / module.replace(".", "/")
            if not (path.with_suffix(".py").exists() or (path / "__main__.py").exists()):
                yield f"no module {module}"
        case ["python" | "python3" | "pytest", *rest]:
            ours = (w.partition("::")[0] for w in rest if re.match(r"(tests|benchmarks)/\w", w))
            yield from (f"no file {path}" for path in ours if not (ROOT / path).exists())


def _unknown_to_the_parser(words):
    command, words = PROGRAM, iter(words)
    for word in words:
        flags = {n: p for p in command.params if isinstance(p, TyperOption) for n in p.opts}
        name, given, _ = word.partition("=")
        if name in flags:
            if not (flags[name].is_flag or given):
                next(words, None)
        elif word in subcommands(command):
            command = subcommands(command)[word]
        elif word.startswith("--"):
            if word != "--help":
                yield f"{command.name} has no flag {word}"
        elif not any(isinstance(p, TyperArgument) for p in command.params):
            yield f"{command.name} takes no {word}"


@cache
def _targets():
    return set(re.findall(r"(?m)^([\w-]+):(?!=)", (ROOT / "Makefile").read_text()))


def synopses(command=PROGRAM, path=()):
    """A line for each command, with its own flags."""
    shared = () if not path else ("--repo", "--json")
    parts = []
    for param in command.params:
        if isinstance(param, TyperArgument):
            name = param.metavar
            parts.append(name if param.required or name.startswith("[") else f"[{name}]")
        elif param.opts[0] not in shared:
            flag = " ".join(filter(None, (max(param.opts, key=len), param.metavar)))
            parts.append(flag if param.required else f"[{flag}]")
    if parts or not subcommands(command):
        yield " ".join([*(path or ["plan-to-pr"]), *parts])
    for name, subcommand in subcommands(command).items():
        yield from synopses(subcommand, (*path, name))
