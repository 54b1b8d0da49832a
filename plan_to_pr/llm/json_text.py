"""Find and mend JSON in a reply, in linear time.

Repair libraries were passed over: they close a cut-off document, read `\\b` as a backspace, and
take quadratic time on some inputs.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.limits import MAX_JSON_DEPTH, MAX_JSON_VALUES

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
# A single quote opens a string only where a key or value can start; elsewhere it is an apostrophe.
_QUOTED = r"(?<![\w'])'(?:[^'\\\n]++|\\.)*+'?"
_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_STRUCTURE = re.compile(rf"{_STRING}|{_QUOTED}|{_COMMENT}|[{{}}\[\],]", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|{_QUOTED}|{_COMMENT}|[\w.+-]++|\S", re.DOTALL)
_OBJECT_START = re.compile(r"""\{\s{0,200}+(?:["'/]|\w{1,50}+\s{0,5}:)""")
_ESCAPE = re.compile(
    r"(?P<valid>\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})"
    r'|\\u(?i:(?!d[89a-f])[0-9a-f]{4})|\\["\\/nrt])|\\'
)
_LITERALS = {"True": "true", "False": "false", "None": "null"}
_MOST_FALSE_STARTS = 4
# A value comes with at most a key, a colon and a comma.
_MOST_TOKENS = 4 * MAX_JSON_VALUES
_TOO_MANY_VALUES = f"The reply is over the limit of {MAX_JSON_VALUES:,} JSON values."


def loads(text: str) -> Any:
    """Strict about structure; forgiving of raw newlines and lone backslashes in strings."""
    _closing_offset(text, 0)
    return json.loads(_ESCAPE.sub(_keep_meaning, text), strict=False)


@dataclass(frozen=True)
class Found:
    text: str
    closed: bool


def outermost_objects(text: str) -> Iterator[Found]:
    offset, false_starts = 0, 0
    while (start := _OBJECT_START.search(text, offset)) and false_starts < _MOST_FALSE_STARTS:
        if end := _closing_offset(text, start.start()):
            yield Found(text[start.start() : end], closed=True)
            offset = end
            continue
        yield Found(text[start.start() :], closed=False)
        # It may have been a stray brace in prose. A real start is at the start of a line.
        false_starts += 1
        offset = text.find("\n{", start.end())
        if offset < 0:
            return


def repaired(text: str) -> str:
    """Mend comments, commas, quotes and Python's literals. Never adds a bracket."""
    tokens = list(islice(_TOKEN.finditer(text), _MOST_TOKENS + 1))
    if len(tokens) > _MOST_TOKENS:
        raise UnusableReply(_TOO_MANY_VALUES)
    tokens = [token for token in tokens if not token[0].startswith(("//", "/*"))]
    mended: list[str] = []
    for index, match in enumerate(tokens):
        token, following = match[0], tokens[index + 1][0] if index + 1 < len(tokens) else ""
        if token == "," and following in ("}", "]", ","):
            continue
        if mended and mended[-1] not in ("{", "[", ",", ":") and token not in ("}", "]", ",", ":"):
            # Strings that touch are one text with bare quotes in it, and must not become two.
            apart = tokens[index - 1].end() < match.start() or mended[-1] in ("}", "]")
            mended.append("," if apart else " ")
        if token.startswith("'"):
            token = '"' + re.sub(r"""\\.|\"""", _requote, token[1:-1], flags=re.DOTALL) + '"'
        elif following == ":" and token.isidentifier():
            token = f'"{token}"'
        mended.append(_LITERALS.get(token, token))
    return "".join(mended)


def _closing_offset(text: str, start: int) -> int | None:
    depth, values = 0, 1
    for seen, token in enumerate(_STRUCTURE.finditer(text, start)):
        values += token[0] == ","
        if values > MAX_JSON_VALUES or seen > _MOST_TOKENS:
            raise UnusableReply(_TOO_MANY_VALUES)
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
    """`\\b`, `\\f` and half a surrogate pair are valid JSON, but from a model they are a regex."""
    return escape["valid"] or "\\\\"


def _requote(match: re.Match[str]) -> str:
    return {'"': '\\"', "\\'": "'"}.get(match[0], match[0])
