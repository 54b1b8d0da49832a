"""Find and mend JSON in a reply, in linear time.

Repair libraries were passed over: they close a cut-off document, read `\\b` as a backspace, and
take quadratic time on some inputs.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.limits import MAX_JSON_DEPTH

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
# A single quote opens a string only where a key or value can start; elsewhere it is an apostrophe.
_QUOTED = r"(?<![\w'])'(?:[^'\\\n]++|\\.)*+'?"
_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_STRUCTURE = re.compile(rf"{_STRING}|{_QUOTED}|{_COMMENT}|[{{}}\[\]]", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|{_QUOTED}|{_COMMENT}|[\w.+-]++|\S", re.DOTALL)
_OBJECT_START = re.compile(r"""\{\s{0,200}+(?:["'/]|\w{1,50}+\s{0,5}:)""")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)", re.DOTALL)
_LITERALS = {"True": "true", "False": "false", "None": "null"}
_MOST_FALSE_STARTS = 4


def loads(text: str) -> Any:
    """Strict about structure; forgiving of raw newlines and lone backslashes in strings."""
    _closing_offset(text, 0)
    return json.loads(_ESCAPE.sub(_keep_meaning, text), strict=False)


def balanced_objects(text: str) -> Iterator[str | None]:
    """Each outermost object in turn. None stands for one that never closes."""
    offset, false_starts = 0, 0
    while (start := _OBJECT_START.search(text, offset)) and false_starts < _MOST_FALSE_STARTS:
        if end := _closing_offset(text, start.start()):
            yield text[start.start() : end]
            offset = end
            continue
        yield None
        # It may have been a stray brace in prose. A real start is at the start of a line.
        false_starts += 1
        offset = text.find("\n{", start.end())
        if offset < 0:
            return


def repaired(text: str) -> str:
    """Mend comments, commas, quotes and Python's literals. Never adds a bracket."""
    tokens = [t for t in _TOKEN.findall(text) if not t.startswith(("//", "/*"))]
    mended: list[str] = []
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else ""
        if token == "," and following in ("}", "]", ","):
            continue
        if mended and mended[-1] not in ("{", "[", ",", ":") and token not in ("}", "]", ",", ":"):
            mended.append(",")
        if token.startswith("'"):
            token = '"' + re.sub(r"""\\.|\"""", _requote, token[1:-1], flags=re.DOTALL) + '"'
        elif following == ":" and token.isidentifier():
            token = f'"{token}"'
        mended.append(_LITERALS.get(token, token))
    return "".join(mended)


def _closing_offset(text: str, start: int) -> int | None:
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        if token[0] in ("{", "["):
            depth += 1
            if depth > MAX_JSON_DEPTH:
                raise UnusableReply(f"The reply is over the JSON depth limit of {MAX_JSON_DEPTH}.")
        elif token[0] in ("}", "]"):
            depth -= 1
            if depth <= 0:
                return token.end()
    return None


def _keep_meaning(escape: re.Match[str]) -> str:
    """`\\b` and `\\f` are valid JSON, but from a model they are a regex or a Windows path."""
    text = escape[0]
    return text if len(text) == 6 or text[1] in '"\\/nrt' else "\\" + text


def _requote(match: re.Match[str]) -> str:
    return {'"': '\\"', "\\'": "'"}.get(match[0], match[0])
