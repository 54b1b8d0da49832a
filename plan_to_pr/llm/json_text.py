"""Find and mend JSON in a reply, in linear time.

Repair libraries were passed over: they close a cut-off document, read `\\b` as a backspace, and
take quadratic time on some inputs.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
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
_HIGH, _LOW = r"u(?i:d[89ab][0-9a-f]{2})", r"u(?i:d[c-f][0-9a-f]{2})"
# `\b`, `\f` and half a surrogate pair are valid JSON, but from a model they are a regex.
_LONE_BACKSLASH = re.compile(
    rf'\\(?!["/nrt]|u(?i:(?!d[89a-f])[0-9a-f]{{4}})|{_HIGH}\\{_LOW}|(?<=\\{_HIGH}\\){_LOW})'
)
_LITERALS = {"True": "true", "False": "false", "None": "null"}
_BEFORE_A_VALUE, _AFTER_A_VALUE = frozenset("{[,:"), frozenset("}],:")
_MOST_FALSE_STARTS = 4
# A value is about four tokens, which are read once to find it and once to mend it.
_MOST_TOKENS = 8 * MAX_JSON_VALUES
_TOO_MANY_VALUES = f"The reply is over the limit of {MAX_JSON_VALUES:,} JSON values."
_TOO_DEEP = f"The reply is over the JSON depth limit of {MAX_JSON_DEPTH}."


@dataclass(frozen=True)
class Found:
    text: str
    closed: bool


class JsonReader:
    """For one reply: all its objects share one allowance, so that many cost no more than one."""

    def __init__(self) -> None:
        self._tokens_left = _MOST_TOKENS
        self._within_limits: set[str] = set()

    def loads(self, text: str) -> Any:
        """Strict about structure; forgiving of raw newlines and lone backslashes in strings."""
        if text not in self._within_limits:
            self._closing_offset(text, 0)
        return json.loads(_LONE_BACKSLASH.sub(r"\\\\", _without_pairs(text)), strict=False)

    def outermost_objects(self, text: str) -> Iterator[Found]:
        offset, false_starts = 0, 0
        while (start := _OBJECT_START.search(text, offset)) and false_starts < _MOST_FALSE_STARTS:
            end = self._closing_offset(text, start.start())
            found = Found(text[start.start() : end], closed=end is not None)
            self._within_limits.add(found.text)
            yield found
            # It may have been a stray brace in prose. A real start is at the start of a line.
            false_starts += not found.closed
            offset = end or text.find("\n{", start.end())
            if offset < 0:
                return

    def repaired(self, text: str) -> str:
        """Mend an outermost object's comments, commas, quotes and literals. Adds no bracket."""
        tokens = [t for t in self._tokens(_TOKEN, text, 0) if not t[0].startswith(("//", "/*"))]
        mended: list[str] = []
        for index, match in enumerate(tokens):
            token, following = match[0], tokens[index + 1][0] if index + 1 < len(tokens) else ""
            if token == "," and following in ("}", "]", ","):
                continue
            if mended and mended[-1] not in _BEFORE_A_VALUE and token not in _AFTER_A_VALUE:
                # Strings that touch are one text with bare quotes in it, and must not become two.
                apart = tokens[index - 1].end() < match.start() or mended[-1] in ("}", "]")
                mended.append("," if apart else " ")
            if token.startswith("'"):
                token = _double_quoted(token[1:-1])
            elif following == ":" and token.isidentifier():
                token = f'"{token}"'
            mended.append(_LITERALS.get(token, token))
        self._within_limits.add(text := "".join(mended))
        return text

    def _closing_offset(self, text: str, start: int) -> int | None:
        depth, values = 0, 1
        for match in self._tokens(_STRUCTURE, text, start):
            token = match[0]
            if token == ",":
                values += 1
                if values > MAX_JSON_VALUES:
                    raise UnusableReply(_TOO_MANY_VALUES)
            elif token in ("{", "["):
                depth += 1
                if depth > MAX_JSON_DEPTH:
                    raise UnusableReply(_TOO_DEEP)
            elif token in ("}", "]"):
                depth -= 1
                if depth <= 0:
                    return match.end()
        return None

    def _tokens(self, pattern: re.Pattern[str], text: str, start: int) -> Iterator[re.Match[str]]:
        for match in pattern.finditer(text, start):
            self._tokens_left -= 1
            if self._tokens_left < 0:
                raise UnusableReply(_TOO_MANY_VALUES)
            yield match


def _without_pairs(text: str) -> str:
    """The same JSON, in which every backslash starts an escape."""
    return text.replace("\\\\", "\\u005c")


def _double_quoted(text: str) -> str:
    bare = _without_pairs(text).replace("\\'", "'").replace('\\"', '"')
    return '"' + bare.replace('"', '\\"') + '"'
