"""destructive-sql: a coding agent's shell command must not wipe data."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from plan_to_pr.core.file_kinds import is_test
from plan_to_pr.core.paths import is_document
from plan_to_pr.core.text import one_line, shorten
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_change
from plan_to_pr.gates.trees import of_kinds, parse, text_at

_NAME = r"""[\w."`'\\\[\]${}%-]{1,200}"""
_STATEMENT = re.compile(
    r"\b(?:DROP\s+(?:TEMPORARY\s+|MATERIALIZED\s+|FOREIGN\s+)?(?:TABLE|DATABASE|SCHEMA|COLUMN|VIEW"
    r"|INDEX|OWNED|KEYSPACE|SEQUENCE|TYPE|FUNCTION|PROCEDURE|TRIGGER|EXTENSION|USER|ROLE|CONSTRAINT)\s"
    rf"|ALTER\s+TABLE\s+{_NAME}\s+DROP\s|TRUNCATE\s+(?!-){_NAME}"
    rf"|(?P<rows>DELETE\s+FROM\s+{_NAME}|UPDATE\s+(?:{_NAME}\s+){{1,3}}?SET\s+[^;=]{{1,200}}=))"
    r"(?=(?P<rest>[^;]{0,5000}))",
    re.IGNORECASE,
)
_SQL_COMMENT = re.compile(r"(?s)--\s[^\n]*|/\*.{0,2000}?\*/")
# A WHERE in a subquery or in a value limits nothing.
_NESTED = re.compile(r"(?i)\(\s*SELECT[^()]*\)|=\s*'[^'\n]*'")
_CONDITION = re.compile(r"""(?i)\bWHERE\s+(?!(?:1\s*=\s*1|true|1)[\s"')]*$)""")
_DATABASE = re.compile(r"(?i)sql|clickhouse|cockroach|db\b|execute|query|truncate table")
# These only search for or record their arguments.
_READERS = ("grep", "egrep", "rg", "ag", "git", "gh", "glab", "truncate")
# These run no SQL either, but can hand it to a program that does.
_TEXT_TOOLS = (
    *(*_READERS, "echo", "printf", "cat", "tee", "sed", "head", "tail", "ls", "cd", "wc"),
    *("sort", "uniq", "cut", "mkdir", "true"),
)


def judge(change: Change) -> Iterator[Finding]:
    for statement in dict.fromkeys(_in_command(change.command)):
        yield Finding(f"the command would destroy data: {statement}")
    for path in change.written:
        if not (is_document(path) or is_test(path)):
            old = set(_in_code(path, change.before.text(path)))
            for statement in _in_code(path, change.after.text(path)):
                if statement not in old:
                    yield Finding(f"{path} adds destructive SQL: {statement}", path, "pass")


def _statements(text: str) -> Iterator[str]:
    for found in _STATEMENT.finditer(_SQL_COMMENT.sub(" ", text)):
        whole = found[0] + found["rest"]
        if not (found["rows"] and _CONDITION.search(_NESTED.sub("= x", whole))):
            yield shorten(one_line(found[0] + found["rest"].partition("\n")[0]), 60).rstrip("\"'")


def _in_code(path: str, text: str) -> list[str]:
    """In lower case it is more often prose than SQL."""
    return [s for s in _statements(text) if path.endswith(".sql") or s[:4].isupper()]


def _in_command(command: str) -> Iterator[str]:
    root = parse(command, "bash")
    if _only_handles_text(root):
        return
    for node in of_kinds(root, "command", "heredoc_body", "variable_assignment", "ERROR"):
        if any(
            _program(n) in _READERS and _only_handles_text(n) for n in (node, *node.ancestors())
        ):
            continue
        if _program(node) == "dropdb":
            yield shorten(node.text(), 60)
        # Each argument alone too: a WHERE in the next one does not limit this one.
        for part in (*(node.children() if _program(node) else ()), node):
            for statement in _statements(part.text().replace("\\n", "\n")):
                if not statement.startswith("truncate") or _DATABASE.search(command):
                    yield statement


def _program(node: SgNode) -> str:
    return text_at(node, "name").rpartition("/")[2] if node.kind() == "command" else ""


def _only_handles_text(node: SgNode) -> bool:
    return all(_program(command) in _TEXT_TOOLS for command in of_kinds(node, "command", "ERROR"))


if __name__ == "__main__":
    run_on_change(judge)
