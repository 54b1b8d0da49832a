"""The tests that a file declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ast_grep_py import SgNode

from plan_to_pr.core.file_kinds import SCRIPT_LANGUAGES, is_sample, is_test, language_of
from plan_to_pr.gates.trees import of_kinds, parse, text_at

_COLLECTED_PYTHON = re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$")
_SKIP_MARK = re.compile(r"[@#][\w.\[]*?\b(?:skip\w*|xfail|expectedFailure|Disabled|[iI]gnore)\b")
_SKIP_CALL = re.compile(r"(?m)^\s*(?:raise )?(?:\w+\.)?(?:[sS]kip(?:Test|Now|f)?|xfail)\(")
_MODULE_SKIP = re.compile(r"(?m)^(?:pytestmark\b.*\b(?:skip|xfail)|pytest\.skip\(|__test__ = F)")
_SCRIPT_TEST = re.compile(
    r"(?s)(?:\w+\.)?[xf]?(?:it|test|specify)(?:\.(?:skip|todo|only|each|con).*)?"
)
_SCRIPT_SKIP = re.compile(r"x(?:it|test|describe)\b|[\w.]*\.(?:skip|todo)")
_CHECK = re.compile(
    r"(?i)(?:\bassert|\bexpect|\braises|\bwarns|\bshould|\brequire\.|\bverify|\bt\.(?!run|log)\w)"
    r"(?!\w*[ (!]*(?:true|1)\)?(?:\.\w+\(\w*\))?;?\s*$)",
    re.MULTILINE,
)
_COMMENT = re.compile(r'(?ms)^\s*(?:#(?!\[)|//)[^\n]*|^\s*/\*.*?\*/|^\s*""".*?"""')
# Nothing after a return at the body's own depth is run.
_DEAD_CODE = re.compile(r"(?s)\A(\{?\s*?\n([ \t]+)(?:.*?\n\2)??)return;?[ \t]*\n.*")
_MARKED = ("decorated_definition", "class_declaration")
_FUNCTIONS = {
    "python": "function_definition",
    "go": "function_declaration",
    "rust": "function_item",
    "java": "method_declaration",
}


@dataclass(frozen=True)
class DeclaredTest:
    path: str
    name: str
    # Without its comments, or what is never reached.
    body: str
    skipped: bool
    # It runs alone, and so silences the rest of its file.
    focused: bool = False

    @property
    def checks(self) -> bool:
        return bool(_CHECK.search(self.body))

    @property
    def calls(self) -> set[str]:
        return set(re.findall(r"(\w+)\(", self.body))


def declared_in(path: str, text: str) -> list[DeclaredTest]:
    language = language_of(path)
    if is_sample(path):
        return []
    if language in SCRIPT_LANGUAGES and is_test(path):
        return list(_calls(path, parse(text, language)))
    is_collected = _COLLECTED_PYTHON.search(path) or path.endswith(("_test.go", ".rs", ".java"))
    return list(_functions(path, text, language)) if is_collected else []


def _live(body: SgNode | None) -> str:
    if body is None:
        return ""
    indent = "\n" + " " * body.range().start.column if body.text()[:1] != "{" else ""
    return _DEAD_CODE.sub(r"\1", _COMMENT.sub("", indent + body.text()))


def _functions(path: str, text: str, language: str) -> Iterator[DeclaredTest]:
    all_skipped = _MODULE_SKIP.search(text)
    for node in of_kinds(parse(text, language), _FUNCTIONS[language]):
        name, marks = text_at(node, "name"), _marks(node)
        is_named = language in ("python", "go") and name.lower().startswith("test")
        is_nested = any(above.kind() == node.kind() for above in node.ancestors())
        if (is_named or re.search(r"@\w*Test\b|#\[[\w:]*test\b", marks)) and not is_nested:
            body = _live(node.field("body"))
            skipped = _SKIP_MARK.search(marks) or _SKIP_CALL.search(body)
            yield DeclaredTest(path, name, body, bool(skipped or all_skipped))


def _marks(node: SgNode) -> str:
    """The decorators, annotations or attributes of a function and of what holds it."""
    marks = []
    for holder in (node, *(above for above in node.ancestors() if above.kind() in _MARKED)):
        marks += [c.text() for c in holder.children() if c.kind() in ("decorator", "modifiers")]
    earlier = node.prev()
    while earlier and earlier.kind() == "attribute_item":
        marks.append(earlier.text())
        earlier = earlier.prev()
    return "\n".join(marks)


def _calls(path: str, root: SgNode) -> Iterator[DeclaredTest]:
    for call in of_kinds(root, "call_expression"):
        arguments = call.field("arguments")
        if not (arguments and _SCRIPT_TEST.fullmatch(text_at(call, "function"))):
            continue
        title, *rest = [a for a in arguments.children() if a.is_named()] or [call]
        callers = [text_at(node, "function") for node in (call, *call.ancestors())]
        skipped = any(map(_SCRIPT_SKIP.match, callers))
        if str(title.kind()).endswith("string") and (rest or skipped):
            body = _live(
                next(filter(None, (a.field("body") for a in rest)), rest[-1] if rest else None)
            )
            options = re.search(r"\b(?:skip|todo): *(?!false)", rest[0].text()[:40] if rest else "")
            focused = any(re.match(r"f(?:it|describe)\b|[\w.]*\.only\b", name) for name in callers)
            skipped = bool(skipped or options or _SKIP_CALL.search(body))
            yield DeclaredTest(path, title.text()[1:-1], body, skipped, focused)
