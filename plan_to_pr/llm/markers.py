"""The marker format for code: `<<<FILE path>>>` and its kin."""

import re

from plan_to_pr.core.edits import (
    CodeReply,
    DeleteFile,
    Edit,
    EditFile,
    RenameFile,
    Replacement,
    WriteFile,
)
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.paths import tidy_path
from plan_to_pr.core.text import shorten

_WORDS = "FILE|EDIT|DELETE|RENAME|NEED|NO-CHANGE|PROVES|DROPS|FIND|REPLACE|END"
_MARKER = re.compile(rf"(<{{3,}}+)[ ]?({_WORDS})(?![\w-])(.*)", re.DOTALL)
# Also what only looks like a marker: skipping that as prose would apply half a reply.
_MARKER_LINE = re.compile(
    r"(?m)^(?:<<<(?!JSON>>>).*|<<?[^\S\n]*+$|(?:[^\S\n]++|[`*#>-]++)*+"
    rf"<{{2,}}+ ?(?i:{_WORDS})\b[^>\n]*+>{{2,}}+(?:[^\S\n]++|[`*]++)*+$)"
)
_INNER_MARKER_LINE = re.compile(r"\n(<<<.*)")
_BLOCK_OPENING = re.compile(r"(?m)^<{3,}+ ?(?:FILE|EDIT)(?![\w-])(.*)")
_NO_NEWLINE = "NO-NEWLINE"
_OPENERS = ("FILE", "EDIT", "DELETE", "RENAME")


def file_block(path: str, content: str) -> str:
    """`content` as a FILE block, with enough brackets that nothing in it reads as a marker."""
    runs = re.findall(r"(?m)^<{3,}+", content)
    width = max((len(run) + 1 for run in runs), default=3)
    opening, closing = "<" * width, ">" * width
    if content and not content.endswith("\n"):
        content, end = content + "\n", f"END {_NO_NEWLINE}"
    else:
        end = "END"
    return f"{opening}FILE {path}{closing}\n{content}{opening}{end}{closing}"


def block_openings(text: str) -> list[str]:
    """The rest of each line that opens a FILE or EDIT block."""
    return _BLOCK_OPENING.findall(text)


def parse_markers(body: str) -> tuple[CodeReply, str]:
    """The reply, and the text that stands outside its blocks."""
    reply = CodeReply()
    prose: list[str] = []
    # Models often close a one-line marker too. After any other text, END shows that a block began
    # unnoticed, or ended early at a marker in its content.
    has_blocks = bool(block_openings(body))
    after_block = may_end = text_since_end = False
    offset = 0
    while line := _MARKER_LINE.search(body, offset):
        prose.append(body[offset : line.start()])
        text_since_end |= bool(prose[-1].strip())
        offset = line.end() + 1
        marker = _marker(line[0])
        if marker is None:
            raise UnusableReply(
                f"This marker is cut off or malformed: {shorten(line[0].strip(), 120)}\n"
                "Use only the markers described, each alone at the start of its line, with as "
                "many > as <."
            )
        _, word, argument = marker
        if word in ("FILE", "EDIT"):
            edit, offset = _read_block(body, offset, marker, crlf=line[0].endswith("\r"))
            reply.edits.append(edit)
            after_block, may_end, text_since_end = True, False, False
        elif word == "END" and (not has_blocks or (may_end and not text_since_end)):
            may_end = False
        elif word in ("FIND", "REPLACE", "END"):
            raise UnusableReply(
                f"<<<{word}>>> stands outside any block. If a file's content holds markers, open "
                "its block with more brackets, as in <<<<FILE path>>>>."
            )
        else:
            _read_line(reply, word, argument)
            may_end, text_since_end = True, text_since_end and after_block
    outside = "".join([*prose, body[offset:]])
    if reply.no_change is not None:
        reply.no_change = f"{reply.no_change} {outside}".replace("\n", " ").strip()
    return reply, outside


def _marker(line: str) -> tuple[int, str, str] | None:
    found = _MARKER.match(line)
    if not found:
        return None
    width, rest = len(found[1]), found[3].rstrip()
    closing = ">" * width
    if found[2] == "NO-CHANGE" and closing in rest:
        return width, found[2], rest.replace(closing, " ", 1).strip()
    if not rest.endswith(closing):
        return None
    argument = rest.removesuffix(closing).removeprefix(":").strip()
    if argument.endswith(">") or ">>>" in argument:
        return None
    if found[2] in ("FIND", "REPLACE", "END") and argument not in ("", _NO_NEWLINE):
        return None
    return width, found[2], argument


def _read_line(reply: CodeReply, word: str, argument: str) -> None:
    if word == "DELETE":
        reply.edits.append(DeleteFile(_path(word, argument)))
    elif word == "RENAME":
        old, arrow, new = argument.partition(" -> ")
        if not arrow:
            raise UnusableReply("RENAME needs two paths, as in <<<RENAME old.py -> new.py>>>.")
        reply.edits.append(RenameFile(_path(word, old), _path(word, new)))
    elif word == "NEED":
        reply.needs.append(_path(word, argument))
    elif word == "NO-CHANGE":
        reply.no_change = argument
    elif word == "DROPS":
        reply.drops += [name.strip("`") for name in argument.replace(",", " ").split()]
    elif word == "PROVES" and (claim := re.fullmatch(r"([0-9]{1,3})\s++(.{1,300})", argument)):
        reply.proves.setdefault(int(claim[1]), []).append(claim[2])


def _read_block(
    body: str, start: int, opening: tuple[int, str, str], crlf: bool
) -> tuple[Edit, int]:
    """The block whose content begins at `start`, and the offset after it."""
    width, kind, path = opening[0], opening[1], _path(opening[1], opening[2])
    words: list[str] = []
    texts: list[str] = []
    for line in _INNER_MARKER_LINE.finditer(body, start - 1):
        marker = _marker(line[1])
        word, argument = marker[1:] if marker and marker[0] == width else ("", "")
        if word in _OPENERS:
            raise UnusableReply(
                f"The {kind} block for {path} has no END before the next {word}. Close it; or, if "
                "its content holds markers, open it with more angle brackets."
            )
        if word != "END" and not (kind == "EDIT" and word in ("FIND", "REPLACE")):
            continue
        text, start = body[start : line.start(1)], line.end() + 1
        # When the markers end in CRLF too, that is the transport's doing, not the file's.
        texts.append(text.replace("\r\n", "\n") if crlf or kind == "EDIT" else text)
        if kind == "FILE":
            return WriteFile(path, texts[0][:-1] if argument else texts[0]), start
        if word == "END":
            return EditFile(path, _pairs(path, words, texts)), start
        words.append(word)
    raise UnusableReply(f"The reply is cut off: the {kind} block for {path} has no <<<END>>>.")


def _pairs(path: str, words: list[str], texts: list[str]) -> tuple[Replacement, ...]:
    """`texts` holds what stands before the first of `words`, and after each."""
    if texts[0].strip() or not words or words != ["FIND", "REPLACE"] * (len(words) // 2):
        raise UnusableReply(f"The EDIT of {path} must hold only pairs of FIND, then REPLACE.")
    return tuple(map(Replacement, texts[1::2], texts[2::2]))


def _path(word: str, argument: str) -> str:
    path = tidy_path(argument.strip().removeprefix("path=").strip("`\"'"))
    if not path or len(path) > 1000:
        raise UnusableReply(f"{word} needs a path, of 1,000 characters at most.")
    return path
