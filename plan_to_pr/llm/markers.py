"""The marker format for code: `<<<FILE path>>>` and its kin."""

import re
from collections.abc import Iterator

from plan_to_pr.core.edits import (
    CodeReply,
    DeleteFile,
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
# Skipping one of these as prose would apply half a reply.
_NEAR_MARKER = re.compile(
    rf"<<<(?!JSON>>>)|<<?\s*+$|[\s`*#>-]*+<{{2,}}+ ?(?i:{_WORDS})\b[^>]*+>{{2,}}+[\s`*]*+$"
)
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
    lines = iter(body.split("\n"))
    prose: list[str] = []
    # Models often close a one-line marker too. After any other text, END shows that a block began
    # unnoticed, or ended early at a marker in its content.
    has_blocks = bool(block_openings(body))
    after_block = may_end = text_since_end = False
    for line in lines:
        marker = _marker(line)
        if marker is None:
            if _NEAR_MARKER.match(line):
                raise UnusableReply(
                    f"This marker is cut off or malformed: {shorten(line.strip(), 120)}\n"
                    "Use only the markers described, each alone at the start of its line, with as "
                    "many > as <."
                )
            prose.append(line)
            text_since_end |= bool(line.strip())
            continue
        _, word, argument = marker
        if word in ("FILE", "EDIT"):
            _read_block(reply, lines, marker, crlf=line.endswith("\r"))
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
    if reply.no_change is not None:
        reply.no_change = " ".join([reply.no_change, *prose]).strip()
    return reply, "\n".join(prose)


def _marker(line: str) -> tuple[int, str, str] | None:
    found = _MARKER.match(line) if line.startswith("<<<") else None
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
    reply: CodeReply, lines: Iterator[str], opening: tuple[int, str, str], crlf: bool
) -> None:
    width, kind, path = opening[0], opening[1], _path(opening[1], opening[2])
    sections: list[tuple[str, list[str]]] = [("", [])]
    for line in lines:
        marker = _marker(line)
        word, argument = marker[1:] if marker and marker[0] == width else ("", "")
        if word == "END":
            content = "".join(sections[0][1])
            if kind == "EDIT":
                reply.edits.append(EditFile(path, _pairs(path, sections)))
            else:
                reply.edits.append(WriteFile(path, content[:-1] if argument else content))
            return
        if word in _OPENERS:
            raise UnusableReply(
                f"The {kind} block for {path} has no END before the next {word}. Close it; or, if "
                "its content holds markers, open it with more angle brackets."
            )
        if kind == "EDIT" and word in ("FIND", "REPLACE"):
            sections.append((word, []))
        else:
            # When the markers end in CRLF too, that is the transport's doing, not the file's.
            sections[-1][1].append(
                (line.removesuffix("\r") if crlf or kind == "EDIT" else line) + "\n"
            )
    raise UnusableReply(f"The reply is cut off: the {kind} block for {path} has no <<<END>>>.")


def _pairs(path: str, sections: list[tuple[str, list[str]]]) -> tuple[Replacement, ...]:
    (_, lead), *rest = sections
    words = [word for word, _ in rest]
    if "".join(lead).strip() or not rest or words != ["FIND", "REPLACE"] * (len(rest) // 2):
        raise UnusableReply(f"The EDIT of {path} must hold only pairs of FIND, then REPLACE.")
    texts = ["".join(lines) for _, lines in rest]
    return tuple(map(Replacement, texts[::2], texts[1::2]))


def _path(word: str, argument: str) -> str:
    path = tidy_path(argument.strip().removeprefix("path=").strip("`\"'"))
    if not path or len(path) > 1000:
        raise UnusableReply(f"{word} needs a path, of 1,000 characters at most.")
    return path
