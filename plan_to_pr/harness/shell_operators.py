"""The small changes that are made to a shell script."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from plan_to_pr.gates.trees import text_at
from plan_to_pr.harness.syntax import (
    DECISION,
    REFUSING_NAME,
    Edit,
    flag_value,
    in_branch,
    replacing,
    span,
)

_OPPOSITES = {
    **dict.fromkeys(("=", "=="), ("invert-equality", "!=")),
    "!=": ("invert-equality", "=="),
    "-eq": ("invert-equality", "-ne"),
    "-ne": ("invert-equality", "-eq"),
    "-lt": ("invert-order", "-ge"),
    "-ge": ("invert-order", "-lt"),
    "-gt": ("invert-order", "-le"),
    "-le": ("invert-order", "-gt"),
}
_ORDERS = {"<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MATCHERS = ("grep", "egrep", "fgrep", "rg")
_EXPRESSIONS = ("binary_expression", "unary_expression", "parenthesized_expression")
_CONDITIONS = ("if_statement", "elif_clause", "while_statement", "list")


def shell_changes(root: SgNode) -> Iterator[Edit]:
    refusers = set(_functions_that_exit(root))
    for node in root.find_all(kind="command"):
        yield from _command(node, refusers)
    for node in root.find_all(kind="test_command"):
        tokens = list(_tokens(node))
        yield from _test(tokens[1:-1], tokens[0].text())
    for node in root.find_all(kind="compound_statement"):
        if node.text().startswith("(("):
            yield from _test(list(_tokens(node))[1:-1], "((")
            if re.fullmatch(r"\(\( *(\w+ *(\+\+|\+= *1)|\+\+\w+) *\)\)", node.text()):
                yield replacing("flag-zero", node, ":")
    for node in root.find_all(kind="negated_command"):
        yield replacing("drop-negation", node, node.text()[1:].lstrip())
    for node in root.find_all(kind="variable_assignment"):
        yield from _assignment(node)


def _functions_that_exit(root: SgNode) -> Iterator[str]:
    for function in root.find_all(kind="function_definition"):
        name, body = function.field("name"), function.field("body")
        if name and body and any(re.match(r"exit +[1-9]", c.text()) for c in body.children()):
            yield name.text()


def _command(node: SgNode, refusers: set[str]) -> Iterator[Edit]:
    program, arguments = text_at(node, "name"), node.field_children("argument")
    if program in ("exit", "return"):
        if arguments and arguments[0].text().strip("\"'") != "0":
            yield replacing(f"{program}-zero", node, "0", arguments[0])
    elif program == "test":
        yield from _test(arguments, "[")
    elif program in _MATCHERS or re.match(r"git grep|jq +-\w*e", node.text()):
        yield from _match(node)
    elif program in refusers or REFUSING_NAME.fullmatch(program):
        yield replacing("drop-refusal", node, ":")
    elif program in ("echo", "printf", "jq", "cat"):
        parent = node.parent()
        whole = parent if parent and parent.kind() == "redirected_statement" else node
        if DECISION.search(whole.text()):
            yield replacing("drop-refusal", node, ":")


def _match(node: SgNode) -> Iterator[Edit]:
    """Only where its exit code decides something, and is not negated already."""
    piped, outer = False, node
    for parent in node.ancestors():
        if parent.kind() == "pipeline":
            if span(parent)[1] != span(outer)[1] or parent.text().startswith("!"):
                return
            piped = True
        elif parent.kind() != "redirected_statement":
            if parent.kind() in _CONDITIONS and not re.search(r"\|\| *(true|:)$", parent.text()):
                inverted = f"{{ ! {node.text()}; }}" if piped else f"! {node.text()}"
                yield replacing("invert-match", node, inverted)
            return
        outer = parent


def _tokens(node: SgNode) -> Iterator[SgNode]:
    """Flat, since the grammar gets the precedence inside [[ ]] wrong."""
    for child in node.children():
        if child.kind() in _EXPRESSIONS:
            yield from _tokens(child)
        else:
            yield child


def _test(tokens: list[SgNode], bracket: str) -> Iterator[Edit]:
    for index, token in enumerate(tokens[:-1]):
        word, after = token.text(), tokens[index + 1]
        before = tokens[index - 1] if index else None
        starts = before is None or before.text() in ("&&", "||", "(", "!", "-a", "-o")
        if word == "!":
            last = next((t for t in tokens[index:] if t.text() in ("&&", "||")), None)
            end = tokens[-1] if last is None else tokens[[*map(span, tokens)].index(span(last)) - 1]
            yield Edit("drop-negation", token, end, span(token)[0], span(after)[0], "")
        elif starts and re.fullmatch("-[a-zA-Z]", word):
            if before is None or before.text() != "!":
                opposite = {"-z": "-n", "-n": "-z"}.get(word, f"! {word}")
                yield Edit("invert-test", token, after, *span(token), opposite)
        elif before and not starts:
            yield from _comparison(before, token, after, bracket)
    if len(tokens) == 1 and bracket != "((":
        yield replacing("invert-test", tokens[0], f"-z {tokens[0].text()}")


def _comparison(left: SgNode, token: SgNode, right: SgNode, bracket: str) -> Iterator[Edit]:
    word = token.text()
    if bracket == "((" and word in _ORDERS:
        yield Edit("invert-order", left, right, *span(token), _ORDERS[word])
    elif word in _OPPOSITES and (bracket, word) != ("((", "="):
        operator, opposite = _OPPOSITES[word]
        opposite = "=" if (bracket, opposite) == ("[", "==") else opposite
        yield Edit(operator, left, right, *span(token), opposite)
    elif word in ("=~", "<", ">", "-nt", "-ot"):
        operator = "invert-match" if word == "=~" else "invert-order"
        yield Edit(operator, left, right, *span(left), f"! {left.text()}")


def _assignment(node: SgNode) -> Iterator[Edit]:
    name, value = node.field("name"), node.field("value")
    if not (name and value):
        return
    counts = re.fullmatch(rf"\$\(\( *\$?{re.escape(name.text())} *\+ *1 *\)\)", value.text())
    if counts and in_branch(node):
        yield replacing("flag-zero", node, f"${name.text()}", value)
    elif value.kind() == "array" and "+=(" in node.text() and in_branch(node):
        yield replacing("drop-finding", node, "()", value)
    elif cleared := flag_value(node, name.text(), value.text().strip("\"'")):
        yield replacing("flag-zero", node, cleared, value)
