"""What a file exports, and how another file mentions a name."""

import re
from collections.abc import Iterator
from typing import Literal

from ast_grep_py import SgNode

from plan_to_pr.gates.trees import of_kinds, parse, text_at

Mention = Literal["use", "re-export"]

# Any other decorator is taken to register what it wraps.
_INERT = re.compile(
    r"@(?:\w+\.)*(?:dataclass|define|frozen|cache|lru_cache|(?:async)?contextmanager|final"
    r"|overload|total_ordering|unique|runtime_checkable|deprecated)\b"
)
_FOUND_BY_A_FRAMEWORK = re.compile(r"\b(?:Model|Base|\w*Config|\w*Command|\w*Spider|table=True)\b")
_IMPORTS = ("import_statement", "import_from_statement")
_WITH_A_NAME = r"_(?:definition|declaration|declarator|signature)$"


def exports_of(text: str, language: str) -> dict[str, bool]:
    """True for a name that others must import to use. False for a form that we cannot follow."""
    read = _python if language == "python" else _script
    return dict(pair for node in parse(text, language).children() for pair in read(node))


def _python(node: SgNode) -> Iterator[tuple[str, bool]]:
    definition = node.field("definition") or node
    name = text_at(definition, "name")
    is_public = re.search(_WITH_A_NAME, str(definition.kind())) and not name.startswith("_")
    decorators = [child.text() for child in node.children() if child.kind() == "decorator"]
    if is_public and all(map(_INERT.match, decorators)):
        yield name, not _FOUND_BY_A_FRAMEWORK.search(text_at(definition, "superclasses"))


def _script(node: SgNode) -> Iterator[tuple[str, bool]]:
    if found := re.match(r"(?:module\.)?exports\b[\w.]*|export (?:default\b|=)", node.text()):
        yield found[0], False
    elif node.kind() == "export_statement" and not (node.field("source") or _is_decorated(node)):
        if declaration := node.field("declaration"):
            variables = [c for c in declaration.children() if c.kind() == "variable_declarator"]
            for named in variables or [declaration]:
                name = text_at(named, "name") or named.text()[:40]
                yield name, name.isidentifier()
        else:
            yield from ((text_at(s, "name"), True) for s in of_kinds(node, "export_specifier"))


def _is_decorated(node: SgNode) -> bool:
    return re.match(r"(?:export )?@", node.text()) is not None


def mentions(text: str, language: str, name: str) -> set[Mention]:
    """A comment, a definition or an import that goes unused is no mention."""
    pattern = rf"^[\w.:]*\b{re.escape(name)}$"
    nodes = [node for node in parse(text, language).find_all(regex=pattern) if node.is_leaf()]
    return {kind for node in nodes if (kind := _mention(node, name))}


def _mention(node: SgNode, name: str) -> Mention | None:
    for above in node.ancestors():
        kind = str(above.kind())
        if re.search(_WITH_A_NAME, kind) and text_at(above, "name") == name:
            return None
        is_passed_on = kind == "export_statement" and above.field("source")
        if is_passed_on or text_at(above, "left") == "__all__":
            return "re-export"
        if kind in ("aliased_import", "import_specifier") and above.field("alias"):
            return "use"
        if kind in _IMPORTS or (kind == "export_statement" and of_kinds(above, "export_clause")):
            return None
    return "use"
