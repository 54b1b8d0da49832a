"""What the mutation operators of every language share."""

import re
from dataclasses import dataclass

from ast_grep_py import SgNode

REFUSING_NAME = re.compile(
    r"(?i)(?:\w+\.)*_?(?:die|abort|fail(?:ed|ure)?|block(?:ed)?|deny|refuse|reject|uncertain)(?:_\w+)?"
)
DECISION = re.compile(r"""(?i)(?:decision|permission)\\?["']?\s*[:=]\s*\\?["'](?:block|deny)""")
BRANCHES = (
    *("if_statement", "elif_clause", "else_clause", "case_item", "case_clause", "switch_case"),
    *("except_clause", "catch_clause"),
)
FUNCTIONS = ("function_definition", "function_declaration", "method_definition")
_FAILURE_FLAG = re.compile(
    r"(?i)fail|err|block|den(y|ied)|violat|bad|status|exit|code|^r[cv]$|^ret"
)
_SUCCESS_FLAG = re.compile(r"(?i)(^|_|is)(ok|valid|pass(ed)?|allow(ed)?|safe|clean|success)$")
_CLEARED = {"1": "0", "true": "false", "True": "False", "yes": "no"}
_SET = {"0": "1", "false": "true", "False": "True", "no": "yes"}


@dataclass(frozen=True)
class Edit:
    operator: str
    # The code that names the change runs from `first` to `last`.
    first: SgNode
    last: SgNode
    start: int
    end: int
    replacement: str


def span(node: SgNode) -> tuple[int, int]:
    where = node.range()
    return where.start.index, where.end.index


def replacing(operator: str, node: SgNode, text: str, part: SgNode | None = None) -> Edit:
    return Edit(operator, node, node, *span(part or node), text)


def is_shell_list(node: SgNode) -> bool:
    return node.kind() == "list" and any(c.kind() in ("&&", "||") for c in node.children())


def in_branch(node: SgNode) -> bool:
    for parent in node.ancestors():
        if parent.kind() in FUNCTIONS:
            break
        if parent.kind() in BRANCHES or is_shell_list(parent):
            return True
    return False


def flag_value(node: SgNode, name: str, value: str) -> str | None:
    """The harmless value, if this assignment raises a failure flag."""
    if not in_branch(node):
        return None
    if _SUCCESS_FLAG.search(name):
        return _SET.get(value)
    if _FAILURE_FLAG.search(name) and re.fullmatch("[1-9][0-9]*", value):
        return "0"
    return _CLEARED.get(value)
