"""Syntax trees of source files."""

import ast
import warnings
from collections import Counter
from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from plan_to_pr.core.text import well_formed


@lru_cache(maxsize=32)
def parse(text: str, language: str) -> SgNode:
    return SgRoot(well_formed(text), language).root()


def of_kinds(node: SgNode, *kinds: str) -> list[SgNode]:
    return node.find_all(any=[{"kind": kind} for kind in kinds])


def text_at(node: SgNode | None, field: str) -> str:
    found = node.field(field) if node else None
    return found.text() if found else ""


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def first_error(root: SgNode) -> SgNode | None:
    """The parser marks what it skipped, and makes up an empty node for what it missed."""
    suspects = root.find_all(any=[{"kind": "ERROR"}, {"regex": r"\A\z"}])
    return next((n for n in suspects if n.kind() == "ERROR" or not n.is_named()), None)


def brackets_pair_up(root: SgNode) -> bool:
    """Those in strings and comments are no tokens, and so do not count."""
    tokens = root.find_all(regex=r"\A(?:\$?\{|[}()\[\]])\z")
    found = Counter(token.text()[-1] for token in tokens if not token.is_named())
    return all(found[opening] == found[closing] for opening, closing in ("()", "[]", "{}"))


def python_tree(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)
