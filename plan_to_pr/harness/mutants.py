"""A file's mutants: one small change each, found in its syntax tree."""

import re
import warnings
from dataclasses import dataclass, field

from ast_grep_py import SgNode

from plan_to_pr.core.file_kinds import language_of
from plan_to_pr.core.text import shorten, well_formed
from plan_to_pr.gates.trees import line_of, parse, text_at
from plan_to_pr.harness.script_operators import JAVASCRIPT, PYTHON, script_changes
from plan_to_pr.harness.shell_operators import shell_changes
from plan_to_pr.harness.syntax import BRANCHES, FUNCTIONS, Edit, is_shell_list, span

_READ = ("python", "javascript", "typescript")
_BY_PROGRAM = {
    r"\b(ba|da|k|z)?sh\b": "bash",
    r"\bpython|\buv\b": "python",
    r"\b(node|bun|deno)\b": "javascript",
}


@dataclass(frozen=True)
class Mutant:
    runner: str
    operator: str
    snippet: str
    # The branch or function around it, which tells identical snippets apart.
    within: str
    line: int
    last_line: int
    start: int
    end: int
    replacement: str
    original: str = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        return self.original[: self.start] + self.replacement + self.original[self.end :]

    @property
    def lines(self) -> tuple[str, str]:
        """The whole lines that change: before, and after."""
        head = self.original[self.original.rfind("\n", 0, self.start) + 1 : self.start]
        tail = self.original[self.end :].partition("\n")[0].rstrip("\r")
        return head + self.original[self.start : self.end] + tail, head + self.replacement + tail

    @property
    def diff(self) -> str:
        signed = zip("-+", self.lines, strict=True)
        return well_formed("\n".join(s + line for s, text in signed for line in text.splitlines()))


def script_language(path: str, text: str, hint: str = "") -> str | None:
    """By ending, else by the #! line, else by `hint`, the command that runs it."""
    if path.lower().endswith((".sh", ".bash")):
        return "bash"
    if language_of(path) in _READ:
        return language_of(path)
    command = text.partition("\n")[0] if text.startswith("#!") else hint
    return next((name for words, name in _BY_PROGRAM.items() if re.search(words, command)), None)


def squeezed(code: str) -> str:
    return " ".join(well_formed(code).split())


def mutants_of(path: str, text: str, language: str) -> list[Mutant]:
    root = _tree(text, language)
    dialect = PYTHON if language == "python" else JAVASCRIPT
    changes = shell_changes(root) if language == "bash" else script_changes(root, dialect)
    mutants = [
        Mutant(
            runner=path,
            operator=change.operator,
            snippet=squeezed(text[span(change.first)[0] : span(change.last)[1]]),
            within=_within(change),
            line=line_of(change.first),
            last_line=change.last.range().end.line + 1,
            start=change.start,
            end=change.end,
            replacement=change.replacement,
            original=text,
        )
        for change in changes
    ]
    return sorted(mutants, key=lambda mutant: (mutant.start, mutant.operator))


def syntax_errors(text: str, language: str) -> int:
    if language != "python":
        return len(_tree(text, language).find_all(kind="ERROR"))
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text.encode(errors="surrogateescape"), "mutant", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return 1
    return 0


def _tree(text: str, language: str) -> SgNode:
    # One character for one, so that positions hold in the original.
    return parse(text.replace("\ufeff", " "), language)


def _within(change: Edit) -> str:
    start, function, branch = span(change.first)[0], "", ""
    for parent in change.first.ancestors():
        head = parent.text().partition("\n")[0]
        if parent.kind() in FUNCTIONS:
            function = text_at(parent, "name")
            break
        if not branch and (parent.kind() in BRANCHES or is_shell_list(parent)):
            branch = head if span(parent)[0] != start else ""
    return shorten(": ".join(filter(None, (function, squeezed(branch)))), 160)
