"""What a file defines, by name."""

import ast
import re
import warnings
from dataclasses import dataclass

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


def definitions_in(path: str, text: str) -> Definitions:
    """Python by its syntax tree, other code by pattern, and Markdown by its headings."""
    if path.endswith(".py"):
        try:
            return _python(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    if path.endswith(_CODE_ENDINGS):
        return Definitions(frozenset("".join(m) for m in _KEYWORD_DEFINITION.findall(text)))
    if path.lower().endswith(".md"):
        return Definitions(frozenset(heading.strip() for heading in _HEADING.findall(text)))
    return Definitions()


def _python(text: str) -> Definitions:
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text)
    working: dict[str, bool] = {}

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
            elif isinstance(child, ast.If | ast.Try | ast.ExceptHandler):
                visit(child, prefix)

    visit(module, "")
    return Definitions(frozenset(working), frozenset(n for n in working if not working[n]))


def _is_filler(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Raise) and statement.exc:
        return ast.unparse(statement.exc).startswith("NotImplemented")
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)
