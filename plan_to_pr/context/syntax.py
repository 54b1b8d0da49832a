"""A source file's definitions and imports, from a real parser where there is one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from plan_to_pr.core.file_kinds import SCRIPT_LANGUAGES, language_of

if TYPE_CHECKING:
    from ast_grep_py import Relation, SgNode

# Node kinds of all the grammars; no kind means two things.
_HAS_MEMBERS = frozenset(
    {
        *("class_definition", "class_declaration", "abstract_class_declaration", "class"),
        *("interface_declaration", "enum_declaration", "record_declaration", "internal_module"),
        *("impl_item", "trait_item", "mod_item", "enum_item", "struct_item"),
    }
)
_DEFINITIONS = _HAS_MEMBERS | {
    *("function_definition", "function_declaration", "generator_function_declaration"),
    *("method_definition", "method_declaration", "method_signature", "constructor_declaration"),
    *("function_item", "function_signature_item", "type_item", "const_item", "static_item"),
    *("macro_definition", "type_alias_declaration", "type_spec", "const_spec", "var_spec"),
    *("variable_declarator", "public_field_definition", "function_expression"),
}
_ASSIGNMENTS = {"assignment": "left", "assignment_expression": "left", "pair": "key"}
_WRAPPERS = frozenset(
    {
        *("decorated_definition", "expression_statement", "export_statement", "block", "object"),
        *("if_statement", "else_clause", "try_statement", "except_clause", "ambient_declaration"),
        *("lexical_declaration", "variable_declaration", "type_declaration", "const_declaration"),
        *("var_declaration", "var_spec_list", "import_spec_list", "enum_body_declarations"),
    }
)
_IMPORTS = frozenset(
    {"import_statement", "import_from_statement", "import_declaration", "use_declaration"}
)
_DEEPEST = 12
_TEXT_DEFINITION = re.compile(
    r"^[ \t]*(?:[a-z]+ ){0,4}?(?:class|def|defp|defmodule|module|func|fun|fn|function|struct|enum"
    r"|interface|trait|object|protocol|sub) +(?:self\.)?(\w+)"
    r"|^[A-Za-z_][\w:<>*& ]{0,80}?[ *&:](\w+)\([^;\n]*$",
    re.MULTILINE,
)
_SCRIPT_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']([^"'\n]+)["']""")
_PYTHON_HEAD_END = re.compile(r"^(?:class |def |async def |@)", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    name: str
    # Lines, counted from 0: where it starts, where its body starts, and its last.
    first: int
    body: int
    last: int


@dataclass(frozen=True)
class Syntax:
    definitions: list[Definition]
    imports: list[str]


def grammar_of(path: str) -> str | None:
    """None where definitions are guessed from the text."""
    language = "python" if path.endswith(".pyi") else language_of(path)
    return None if language in ("", "ruby") else language


def parse(path: str, text: str) -> Syntax:
    language = grammar_of(path)
    if language is None:
        return Syntax(list(_guess_definitions(text)), [])
    # Loaded late: a warm index parses nothing.
    from ast_grep_py import SgRoot

    root = SgRoot(text, language).root()
    found = Syntax([], [])
    _walk(root, language, found, 0)
    if language in SCRIPT_LANGUAGES and re.search(r"(require|import)\(", text):
        callee: Relation = {"field": "function", "regex": "^(require|import)$"}
        for call in root.find_all(kind="call_expression", has=callee):
            found.imports.extend(_SCRIPT_IMPORT.findall(call.text()))
    return Syntax(found.definitions, list(dict.fromkeys(found.imports)))


def parse_imports(path: str, text: str) -> list[str]:
    """Quicker than `parse` for Python, where only the lines before the first definition count."""
    if grammar_of(path) == "python" and (end := _PYTHON_HEAD_END.search(text)):
        text = text[: end.start()]
    return parse(path, text).imports


def _walk(parent: "SgNode", language: str, found: Syntax, depth: int) -> None:
    if depth > _DEEPEST:
        return
    for node in parent.named_children():
        kind, inner = node.kind(), None
        if kind in _IMPORTS or (kind == "export_statement" and node.field("source")):
            found.imports.extend(_imported(node.text(), language))
        elif kind in _WRAPPERS:
            inner = node
        elif kind in _DEFINITIONS or kind in _ASSIGNMENTS:
            inner = _define(node, kind, found)
        if inner:
            _walk(inner, language, found, depth + 1)


def _define(node: "SgNode", kind: str, found: Syntax) -> "SgNode | None":
    """Records the definition, and gives the node that holds its members, if it has any."""
    name = node.field(_ASSIGNMENTS.get(kind, "name")) or node.field("type")
    value = node.field("value") or node.field("right")
    body = node.field("body") or (value.field("body") if value else None)
    if name and (kind != "pair" or body):
        span = node.range()
        start = body.range().start.line if body else span.start.line
        label = name.text().partition("<")[0].rpartition(".")[2]
        if re.fullmatch(r"[\w$#]+", label):
            found.definitions.append(Definition(label, span.start.line, start, span.end.line))
        if kind == "mod_item" and not body:
            found.imports.append(f"self::{label}")
    if value and value.kind() == "object":
        return value
    return body if kind in _HAS_MEMBERS or (value and value.kind() == "class") else None


def _imported(statement: str, language: str) -> list[str]:
    """Each imported name in full, in the language's own spelling."""
    if language == "python":
        statement = re.sub(r"#.*|\bas\s+\w+", "", statement)
        source, names = re.split(r"\bimport\b", f"{statement} import", maxsplit=2)[:2]
        module = "".join(source.split()).removeprefix("from").replace("\\", "")
        prefix = module if not module or module.endswith(".") else f"{module}."
        return [prefix + name for name in re.findall(r"[\w.*]+", names)]
    if language == "go":
        return re.findall(r'"([^"\n]+)"', statement)
    if language == "java":
        return re.findall(r"\w+(?:\.[\w*]+)+", statement)
    if language == "rust":
        return _use_paths(re.sub(r"//.*|\bas\s+\w+", "", statement.partition("use")[2]))
    return _SCRIPT_IMPORT.findall(statement)


def _use_paths(tree: str) -> list[str]:
    """`a::{b, c::d}` gives a::b and a::c::d."""
    prefixes, paths = [""], []
    for token in re.findall(r"[\w:*]+\s*\{|[\w:*]+|[{}]", tree):
        if token.endswith("{"):
            prefixes.append(prefixes[-1] + token[:-1].strip())
        elif token != "}":
            paths.append(prefixes[-1] + token)
        elif len(prefixes) > 1:
            prefixes.pop()
    return paths


def _guess_definitions(text: str) -> Iterator[Definition]:
    for number, line in enumerate(text.split("\n")):
        if match := _TEXT_DEFINITION.match(line[:200]):
            yield Definition(match[1] or match[2], number, number, number)
