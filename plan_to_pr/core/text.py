"""Small conversions that keep outside text harmless."""

import codecs
import hashlib
import json
import re
import unicodedata

# C0 and C1 controls drive terminals; the bidirectional overrides disguise what is shown.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ANSI_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
# A pattern for the word in "fixes #12" that makes a forge close the issue.
CLOSING_WORD = (
    r"(?i:\b(?:clos|fix|resolv|implement)(?:e|es|ed|s|ing)?"
    r"(?=:?\s{1,9}(?:issues? )?(?:[\w./-]{0,100}#\d|GH-\d|https?://\S{1,200}/issues/\d)))"
)


def decode_saved(raw: bytes) -> str:
    """Read a file as people save it: with a BOM, as UTF-16 or Windows-1252, with any line end."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = raw.decode("utf-16", errors="replace")
    else:
        try:
            text = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = raw.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Replace lone surrogates, which no file or request can hold."""
    return text.encode("utf-8", errors="replace").decode("utf-8")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", _ANSI_COLOURS.sub("", text).replace("\r\n", "\n"))


def one_line(text: str) -> str:
    # Twice, since a colour code that goes may leave spaces side by side.
    return " ".join(printable(" ".join(text.split())).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def slugify(text: str, limit: int, fallback: str) -> str:
    """Whole words of `text`, safe in a branch or folder name."""
    letters = unicodedata.normalize("NFKD", text[:500]).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall(r"[a-z0-9]+", letters.lower()))
    if len(slug) > limit:
        slug = slug[: limit + 1].rpartition("-")[0] or slug[:limit]
    return slug or fallback


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def digest(value: object) -> str:
    """A SHA-256 of JSON data that ignores key order and formatting."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()
