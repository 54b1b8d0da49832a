"""Keep text from acting on a service: no mentions, closed issues, quick actions or markers.

A zero-width space breaks each trigger and leaves the text readable.
"""

import re

_BREAK = "\u200b"
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=[^\s\u200b])")
_REFERENCE = re.compile(r"(?<!&)#(?=\d)|\bGH(?=-\d)", re.IGNORECASE)
_QUICK_ACTION = re.compile(r"(?m)^[ \t]*(?=/[A-Za-z])")
_CLOSING = re.compile(
    r"(?<![a-z])[cfri](?=(?:los(?:e[sd]?|ing)|ix(?:e[sd]|ing)?|esolv(?:e[sd]?|ing)|eopen(?:s|ed)?"
    r"|mplement(?:s|ed|ing)?)[\s:*_`\\\[(]{1,9}(?:issues?\s{1,9})?"
    r"(?:[\w./-]{0,200}[#!]\d|GH-\d|https?://|(?-i:[A-Z][A-Z\d_]{1,20})-\d))",
    re.IGNORECASE,
)
_MARKER = re.compile(r"plan-to-pr(?=:\w+:)|ptp(?=[0-9a-f]{16})")


def inert_text(text: str) -> str:
    """For titles, checklist items and comments, where code may get no special treatment."""
    return _broken(inert_markdown(text), _MENTION, _REFERENCE, _QUICK_ACTION)


def inert_markdown(text: str) -> str:
    """What is left to do after `markdown`'s escaping: the triggers that work inside code too."""
    return _broken(text, _CLOSING, _MARKER)


def _broken(text: str, *patterns: re.Pattern[str]) -> str:
    for pattern in patterns:
        text = pattern.sub(rf"\g<0>{_BREAK}", text)
    return text
