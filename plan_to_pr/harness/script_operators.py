"""The small changes that are made to Python and JavaScript, whose trees are much alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ast_grep_py import SgNode

from plan_to_pr.gates.trees import text_at
from plan_to_pr.harness.syntax import (
    DECISION,
    REFUSING_NAME,
    Edit,
    flag_value,
    in_branch,
    replacing,
)

_PAIRS = {
    "invert-equality": (("==", "!="), ("===", "!=="), ("is", "is not")),
    "invert-order": (("<", ">="), (">", "<=")),
    "invert-match": (("in", "not in"),),
}
_OPPOSITES = {
    one: (operator, other)
    for operator, pairs in _PAIRS.items()
    for pair in pairs
    for one, other in (pair, pair[::-1])
}
_EXITS = re.compile(r"(?:sys\.|os\._|process\.|Deno\.)?exit|quit|SystemExit")
_PREDICATES = {
    "invert-match": re.compile(
        r"(?s)(?:.*\.)?(?:search|match|fullmatch|fnmatch|fnmatchcase|test|includes|has|some|every"
        r"|starts[wW]ith|ends[wW]ith)|any|all"
    ),
    "invert-test": re.compile(r"(?s).*\.(?:exists|existsSync|is_?(?:file|dir|symlink)|isFile)"),
}
_FINDINGS = re.compile(
    r"(?i)[\w.]*(?:err|fail|problem|finding|found|violation|issue|reason|hit|offen|missing|lost)"
    r"\w*\.(?:append|extend|add|push)"
)
_GUARD = re.compile(r"(?:\w+\.)*_?(?:require|ensure|verify|validate)[_A-Z]\w*")
_TEXTS = ("string", "concatenated_string", "template_string")
_TRUTH_TESTS = (
    *("if_statement", "elif_clause", "while_statement", "if_clause", "boolean_operator"),
    *("binary_expression", "return_statement", "generator_expression", "arrow_function"),
)
_FLIPPED = {"True": "False", "False": "True", "true": "false", "false": "true"}


@dataclass(frozen=True)
class Dialect:
    nothing: str
    null: str
    negation: str


PYTHON = Dialect("pass", "None", "not ")
JAVASCRIPT = Dialect(";", "null", "!")


def script_changes(root: SgNode, dialect: Dialect) -> Iterator[Edit]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield from _changes(node, dialect)
        if node.kind() not in _TEXTS:
            pending += node.children()


def _changes(node: SgNode, dialect: Dialect) -> Iterator[Edit]:
    match node.kind():
        case "call" | "call_expression":
            yield from _call(node, dialect)
        case "comparison_operator" | "binary_expression":
            yield from _comparison(node, dialect)
        case "not_operator" | "unary_expression" if node.children()[0].text() in ("not", "!"):
            yield replacing("drop-negation", node, node.children()[-1].text())
        case "return_statement":
            yield from _return(node, dialect)
        case "assignment" | "assignment_expression":
            yield from _assignment(node)
        case "expression_statement":
            yield from _statement(node, dialect)
        case "raise_statement" | "throw_statement" if "SystemExit" not in node.text():
            yield replacing("drop-refusal", node, dialect.nothing)


def _operands(node: SgNode | None) -> list[SgNode]:
    return [c for c in node.children() if c.is_named() and c.kind() != "comment"] if node else []


def _called(node: SgNode) -> str:
    return text_at(node, "function") if node.kind() in ("call", "call_expression") else ""


def _call(node: SgNode, dialect: Dialect) -> Iterator[Edit]:
    name, arguments = _called(node), _operands(node.field("arguments"))
    if _EXITS.fullmatch(name) and arguments and arguments[0].text() not in ("0", "None"):
        code = arguments[0]
        # `exit(main())` must still call main, or the mutant would only show that main runs.
        zero = f"({code.text()}) and 0" if dialect is PYTHON else f"({code.text()}) && 0"
        yield replacing("exit-zero", node, zero if _called(code) else "0", code)
    for operator, pattern in _PREDICATES.items():
        if pattern.fullmatch(name) and (_is_tested(node) or _gives_a_boolean(node, name)):
            yield replacing(operator, node, f"({dialect.negation}{node.text()})")


def _user(node: SgNode) -> SgNode:
    return next(a for a in node.ancestors() if a.kind() != "parenthesized_expression")


def _is_tested(node: SgNode) -> bool:
    return _user(node).kind() in _TRUTH_TESTS


def _gives_a_boolean(node: SgNode, name: str) -> bool:
    negated = _user(node).kind() in ("not_operator", "unary_expression")
    return not negated and not re.search(r"(?:search|\bmatch|fullmatch)$", name)


def _comparison(node: SgNode, dialect: Dialect) -> Iterator[Edit]:
    if re.search(r"^__name__\b|^require\.main\b", node.text()):
        return
    for child in node.children():
        word = "" if child.is_named() else str(child.kind())
        if word in _OPPOSITES and (dialect is PYTHON or word != "in"):
            operator, opposite = _OPPOSITES[word]
            yield replacing(operator, node, opposite, child)


def _return(node: SgNode, dialect: Dialect) -> Iterator[Edit]:
    for value in _operands(node)[:1]:
        text = value.text()
        is_reason = value.kind() in (*_TEXTS, "list", "array", "tuple") and len(text) > 2
        if text in _FLIPPED:
            yield replacing("return-flip", node, _FLIPPED[text], value)
        elif re.fullmatch("-?[1-9][0-9]*", text):
            yield replacing("return-zero", node, "0", value)
        elif (
            REFUSING_NAME.fullmatch(_called(value) or text)
            or DECISION.search(text)
            or ((is_reason or re.search(r"""\bFAIL\b|\(["']fail["']""", text)) and in_branch(node))
        ):
            yield replacing("return-zero", node, dialect.null, value)


def _assignment(node: SgNode) -> Iterator[Edit]:
    name, value = node.field("left"), node.field("right")
    if not (name and value):
        return
    if name.text() == "process.exitCode":
        if value.text() != "0":
            yield replacing("exit-zero", node, "0", value)
    elif cleared := flag_value(node, name.text(), value.text()):
        yield replacing("flag-zero", node, cleared, value)


def _statement(node: SgNode, dialect: Dialect) -> Iterator[Edit]:
    for inner in _operands(node)[:1]:
        called, kind = _called(inner), inner.kind()
        if kind == "yield":
            yield replacing("drop-finding", node, "yield from ()")
        elif _FINDINGS.fullmatch(called):
            yield replacing("drop-finding", node, dialect.nothing)
        elif (
            REFUSING_NAME.fullmatch(called)
            or _GUARD.fullmatch(called)
            or (kind not in _TEXTS and DECISION.search(node.text()) and (called or in_branch(node)))
        ):
            yield replacing("drop-refusal", node, dialect.nothing)
        elif re.fullmatch(r"[\w.]+ *(\+= *1|\+\+)", inner.text()) and in_branch(node):
            yield replacing("flag-zero", node, dialect.nothing)
