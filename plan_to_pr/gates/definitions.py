"""What a file defines, by name."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass

from plan_to_pr.core.file_kinds import SCRIPT_LANGUAGES, language_of
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.gates.trees import python_tree

_KEYWORD_DEFINITION = re.compile(
    r"^[ \t]{0,40}+(?:(?:export|default|public|private|protected|internal|static|abstract|final"
    r"|async|unsafe|pub(?:\(\w+\))?) ){0,5}"
    r"(?:def|class|function\*?|func(?: \([^)\n]{0,80}\))?|fn|fun|struct|enum|interface|trait"
    r"|module) ++(\w+)"
    r"|^(?:export )?(?:const|let|var|type) (\w+)\b(?! *= *require\()"
    r"|^[ \t]{1,40}+(?!(?:if|for|while|switch|catch|return|else|new|function|match)\b)"
    r"(?:[\w<>\[\],]{1,60}+ ){0,5}(\w++)\([^()\n]{0,200}+\)[^\n;=(){]{0,80}+\{$",
    re.MULTILINE,
)
# Too loose to say that a name is defined, but enough to say that it may still be.
_MAYBE_DEFINITION = re.compile(
    r"(?m)^[ \t]{0,40}+(?:[\w<>\[\],*]{1,60}+ (?![=(])){0,5}\*?(\w++) ?[(<=:].*+(?<!;)$"
)
_EMPTY_BODY = re.compile(
    r"[^\n{]{0,200}+\{(?:\s++|//[^\n]*+|/\*[^\n]{0,200}?\*/"
    r"|(?:throw|panic|todo!|unimplemented!)(?i:(?<=!)|(?=[^\n]{0,40}(?:not ?implemented|todo)))"
    r"[^\n}]{0,100}+){0,20}+\}"
)
_FENCED = re.compile(r"(?ms)^```.*?(?:^```|\Z)")
_HEADING = re.compile(r"(?m)^#{1,6} ++(\S.{0,100})$")
_CODE_ENDINGS = (
    *(".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".rb"),
    *(".php", ".cs", ".swift", ".scala", ".c", ".h", ".cc", ".cpp", ".sh"),
)


@dataclass(frozen=True)
class Definitions:
    names: frozenset[str] = frozenset()
    # Functions whose body does nothing.
    stubs: frozenset[str] = frozenset()
    # Names that are imported, or perhaps defined in a form that the patterns miss.
    maybe: frozenset[str] = frozenset()


def definitions_in(path: str, old: str, new: str) -> tuple[Definitions, Definitions]:
    """Python by its syntax tree, other code by pattern, and Markdown by its headings.

    Both versions are read the same way, so that a syntax error is not taken for a loss.
    """
    if path.endswith(".py") and max(len(old), len(new)) <= MAX_FILE_BYTES:
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return _python(old), _python(new)
    if path.endswith(_CODE_ENDINGS):
        return _by_pattern(old), _by_pattern(new)
    if path.lower().endswith(".md"):
        return _headings(old), _headings(new)
    return Definitions(), Definitions()


def body_of(text: str, name: str) -> frozenset[str]:
    """The lines indented under the first definition of `name`, with the name itself left out."""
    own = rf"\b{re.escape(name.rpartition('.')[2])}\b"
    opening = rf"^([ \t]{{0,40}}+)(?:[\w*()]{{1,30}} ){{1,5}}{own}.*\n"
    found = re.search(rf"(?m){opening}((?:(?:\1[ \t)].*)?\n){{0,300}}+)", text + "\n")
    lines = re.sub(own, "", found[2]).split("\n") if found else []
    return frozenset(map(str.strip, lines)) - {""}


def is_private(path: str, text: str, name: str) -> bool:
    """No other file can use it."""
    if re.search(r"(?:^|\.)_(?!_)\w*$", name):
        return True
    own = re.escape(name)
    at_the_top = re.search(
        rf"(?m)^(?:async )?(?:function|const|let|class|type|interface) {own}\b", text
    )
    exported = re.search(
        rf"\bexports?\b(?:.{{0,200}}|[^{{\n]{{0,20}}\{{[^}}(]{{0,2000}})\b{own}\b", text
    )
    # What a plain script defines is global.
    is_module = language_of(path) in SCRIPT_LANGUAGES and re.search(r"(?m)^import |export", text)
    return bool(is_module and at_the_top and not exported)


def _by_pattern(text: str) -> Definitions:
    working: dict[str, bool] = {}
    for found in _KEYWORD_DEFINITION.finditer(text):
        name = found[found.lastindex or 0]
        rest = text[found.start() : found.start() + 600]
        working[name] = working.get(name, False) or not _is_empty_function(rest)
    stubs = frozenset(name for name in working if not working[name])
    return Definitions(frozenset(working), stubs, frozenset(_MAYBE_DEFINITION.findall(text)))


def _is_empty_function(text: str) -> bool:
    """`text` starts at the definition. An empty object or default argument is no body."""
    head = text.partition("{")[0]
    return ")" in head and head.count("(") == head.count(")") and bool(_EMPTY_BODY.match(text))


def _headings(text: str) -> Definitions:
    return Definitions(frozenset(map(str.strip, _HEADING.findall(_FENCED.sub("", text)))))


def _python(text: str) -> Definitions:
    working: dict[str, bool] = {}
    imported: set[str] = set()

    def visit(node: ast.AST, prefix: str) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
                # Overloads share a name, and one real body is enough.
                name = prefix + child.name
                working[name] = working.get(name, False) or not all(map(_is_filler, child.body))
            elif isinstance(child, ast.ClassDef):
                working[prefix + child.name] = True
                visit(child, f"{prefix}{child.name}.")
            elif isinstance(child, ast.Assign | ast.AnnAssign):
                targets = child.targets if isinstance(child, ast.Assign) else [child.target]
                working.update((prefix + t.id, True) for t in targets if isinstance(t, ast.Name))
            elif isinstance(child, ast.Import | ast.ImportFrom):
                imported.update(prefix + (alias.asname or alias.name) for alias in child.names)
            elif isinstance(child, ast.If | ast.Try | ast.ExceptHandler):
                visit(child, prefix)

    visit(python_tree(text), "")
    stubs = frozenset(name for name in working if not working[name])
    return Definitions(frozenset(working), stubs, frozenset(imported))


def _is_filler(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise) and statement.exc:
        return ast.unparse(statement.exc).startswith("NotImplemented")
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)
