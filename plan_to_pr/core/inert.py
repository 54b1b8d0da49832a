"""Keep text from acting on a service: no mentions, closed issues, quick actions or markers.

A zero-width space breaks each trigger and leaves the text readable. HTML is `markdown`'s job.
"""

import re

_BREAK = "\u200b"
_CODE = re.compile(r"(?ms)^(`{3,})[^`\n]*\n.*?^\1$|\\.|(`+)(?!`)[^\n]*?(?<!`)\2(?!`)")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=[^\s\u200b])")
_REFERENCE = re.compile(r"(?<!&)#(?=\d)|\bGH(?=-\d)", re.IGNORECASE)
_QUICK_ACTION = re.compile(r"(?m)^[ \t]*(?=/[A-Za-z])")
# Some services look for these inside code too.
_CLOSING = re.compile(
    r"(?<![a-z])[cfri](?=(?:los(?:e[sd]?|ing)|ix(?:e[sd]|ing)?|esolv(?:e[sd]?|ing)|eopen(?:s|ed)?"
    r"|mplement(?:s|ed|ing)?)[\s:*_`\\\[(]{1,9}(?:issues?\s{1,9})?"
    r"(?:[\w./-]{0,200}[#!]\d|GH-\d|https?://|(?-i:[A-Z][A-Z\d_]{1,20})-\d))",
    re.IGNORECASE,
)
_MARKER = re.compile(r"plan-to-pr(?=:\w+:)|ptp(?=[0-9a-f]{16})")


def inert_markdown(text: str) -> str:
    """Code keeps its @ and #, which do nothing there and may be copied."""
    pieces, position = [], 0
    for found in _CODE.finditer(text):
        if not found[0].startswith("\\"):
            pieces += [_without_triggers(text[position : found.start()]), found[0]]
            position = found.end()
    return _everywhere("".join(pieces) + _without_triggers(text[position:]))


def inert_text(text: str) -> str:
    """For titles, commit messages and comments, where code may get no special treatment."""
    return _everywhere(_without_triggers(text))


def _without_triggers(text: str) -> str:
    return _broken(_everywhere(text), _MENTION, _REFERENCE, _QUICK_ACTION)


def _everywhere(text: str) -> str:
    return _broken(text, _CLOSING, _MARKER)


def _broken(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(rf"\g<0>{_BREAK}", text)
    return text
