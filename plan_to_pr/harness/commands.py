"""Which of the repository's scripts a hook's command line runs."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from ast_grep_py import SgNode

from plan_to_pr.core.paths import is_too_long
from plan_to_pr.core.text import well_formed
from plan_to_pr.gates.trees import parse

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_SUBSHELLS = ("subshell", "command_substitution")
_LAUNCHER = re.compile(
    r"(ba|z|da|k)?sh|python[\d.]*|py|node|bun|deno|tsx|ts-node|npx|bunx|pnpm|yarn|uv|poetry"
    r"|pipenv|pdm|ruby|perl|php|pwsh|env|exec|command|timeout|nice|nohup|source|\."
)
_SCRIPT_ENDING = re.compile(r"\.(sh|bash|zsh|py|[mc]?[jt]s|rb|pl|php|ps1)$")
_ROOT = r"\$\(git rev-parse --show-toplevel[^)]*\)|`git rev-parse --show-toplevel`|\$\(pwd\)"
_OWN_FOLDER = r"""\$\(dirname (?:-- )?"?\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"?\)"""
_VARIABLE = r"\$\{(%s)(?::?[-?][^}]*)?\}|\$(%s)\b"
_PROJECT = r"[A-Z_]*PROJECT_(?:DIR|ROOT)|PWD|workspaceFolder|workspacePath"
_PLUGIN = r"[A-Z_]*PLUGIN_ROOT|extensionPath"
# Stands for the root until the line is split into words, since the real path may have spaces.
_MARK = "/__root__"


@dataclass(frozen=True)
class Call:
    script: str
    interpreter: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    # As in `hook || true`.
    exit_ignored: bool = False


def calls_in(command: str, root: Path, project: str = ".", own: str = ".") -> list[Call]:
    """`project` is where the command runs; `own` is the plugin's or the calling script's folder."""
    places = {
        _ROOT: ".",
        _OWN_FOLDER: own,
        _VARIABLE % (_PROJECT, _PROJECT): project,
        _VARIABLE % (_PLUGIN, _PLUGIN): own,
    }
    folders = {}
    for number, (pattern, folder) in enumerate(places.items()):
        command = re.sub(pattern, f"{_MARK}{number}", command)
        folders[f"{_MARK}{number}"] = str(root / folder)
    return list(_calls(well_formed(command), root, root / project, folders))


def _calls(command: str, root: Path, here: Path, folders: dict[str, str]) -> Iterator[Call]:
    # Each `cd` still in force, with the offset at which its subshell ends.
    moves = [(len(command) + 1, here)]
    for node in parse(command, "bash").find_all(kind="command"):
        moves = [move for move in moves if move[0] > node.range().start.index]
        end, here = moves[-1]
        parts = filter(None, (node.field("name"), *node.field_children("argument")))
        try:
            words = shlex.split(" ".join(part.text() for part in parts))
        except ValueError:
            continue
        words = [re.sub(rf"{_MARK}\d", lambda m: folders.get(m[0], m[0]), word) for word in words]
        if len(words) == 2 and words[0] == "cd":
            subshell = next((up for up in node.ancestors() if up.kind() in _SUBSHELLS), None)
            moves.append((subshell.range().end.index if subshell else end, here / words[1]))
        elif (
            len(words) > 2 and PurePath(words[0]).name in _SHELLS and re.match(r"-\w*c$", words[1])
        ):
            yield from _calls(words[2], root, here, folders)
        elif words and (call := _call(words, root, here, _is_ignored(node))):
            yield call


def _is_ignored(node: SgNode) -> bool:
    lists = (parent for parent in node.ancestors() if parent.kind() == "list")
    return any(re.search(r"\|\| *(true|:|exit 0)$", parent.text()) for parent in lists)


def _call(words: Sequence[str], root: Path, here: Path, ignored: bool) -> Call | None:
    launched = _LAUNCHER.fullmatch(PurePath(words[0]).name or ".") is not None
    for index in range(1, len(words)) if launched else [0]:
        word, before = words[index], words[:index]
        if before and before[-1] == "-m":
            word, before = word.replace(".", "/") + ".py", before[:-1]
            if not os.path.isfile(here / word):  # noqa: PTH113
                return None
        if word in ("-c", "-e", "--eval"):
            return None
        if script := _script(word, root, here, launched):
            interpreter = ["bash"] if words[0] in ("source", ".") else before
            interpreter = [word for word in interpreter if word not in ("exec", "command")]
            args = tuple(word for word in words[index + 1 :] if "$" not in word)
            return Call(script, tuple(interpreter), args, ignored)
    return None


def _script(word: str, root: Path, here: Path, launched: bool) -> str | None:
    if re.search(r"^[-~]|[$=*\0\n]", word) or not (launched or "/" in word):
        return None
    path = Path(os.path.normpath(here / word))
    if is_too_long(str(path)):
        return None
    if not path.is_relative_to(root) or re.search(r"/(node_modules|\.?venv)/", f"/{word}"):
        return None
    named_like_one = _SCRIPT_ENDING.search(word) is not None
    if path.is_file():
        with path.open("rb") as file:
            is_script = named_like_one or not path.suffix or file.read(2) == b"#!"
    else:
        is_script = not path.exists() and (named_like_one or not launched)
    return path.relative_to(root).as_posix() if is_script else None
