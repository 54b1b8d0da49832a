"""Read edits out of a reply: markers first, then the two forms that models fall back to."""

import re

from pydantic import BaseModel

from plan_to_pr.core.edits import CodeReply, Edit, EditFile, WriteFile
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.limits import MAX_EDITS_PER_REPLY
from plan_to_pr.core.paths import is_document, tidy_path
from plan_to_pr.llm.fences import Fenced, fenced_blocks
from plan_to_pr.llm.json_reply import parse_json_reply
from plan_to_pr.llm.markers import block_openings, parse_markers
from plan_to_pr.llm.reply import reply_body

_PATH = r"(?:[\w.@/\\\[\]-]*[./]\w[\w-]*|Makefile|Dockerfile|LICEN[CS]E)"
_PATH_ALONE = re.compile(rf"(?i:(?:new |updated )?(?:file(?:name)?|path):? +)?({_PATH})")
_PATH_ENDING_SENTENCE = re.compile(rf"[^`]*`({_PATH})`(?: file)?:")
_COMMANDS = ("sh", "bash", "shell", "console")


class _File(BaseModel):
    path: str
    content: str


class _Files(BaseModel):
    files: list[_File]


def parse_code_reply(text: str) -> CodeReply:
    body = reply_body(text)
    unfenced = _without_fenced_files(body)
    has_blocks = bool(block_openings(unfenced))
    reply, prose = parse_markers(body if has_blocks else unfenced)
    if has_blocks:
        _refuse_second_format(reply, prose)
    elif not reply.needs and reply.no_change is None:
        reply.edits += _from_fences(body) or _from_json(body)
    if not (reply.edits or reply.needs or reply.no_change is not None):
        raise UnusableReply("The reply holds no <<<FILE path>>> or <<<EDIT path>>> block.")
    if reply.no_change == "" and not reply.edits:
        raise UnusableReply("NO-CHANGE needs a reason on the lines after it.")
    size = sum(len(e.replacements) if isinstance(e, EditFile) else 1 for e in reply.edits)
    size += len(reply.needs) + len(reply.drops) + sum(map(len, reply.proves.values()))
    if size > MAX_EDITS_PER_REPLY:
        raise UnusableReply(f"The reply is over the limit of {MAX_EDITS_PER_REPLY} edits.")
    return reply


def _without_fenced_files(body: str) -> str:
    """Markers inside a fenced file are its content, and not for us."""
    kept, offset = [], 0
    for block in filter(_fenced_file, fenced_blocks(body)):
        kept.append(body[offset : block.start])
        offset = block.end
    return "".join([*kept, body[offset:]])


def _fenced_file(block: Fenced) -> str | None:
    """Its path, unless the fence only wraps an answer in markers."""
    path = _named_path(block)
    if not path or re.match(r"\s*+<{3,6}+ ?[A-Z]", block.content):
        return None
    return None if any(path in opening for opening in block_openings(block.content)) else path


def _refuse_second_format(reply: CodeReply, prose: str) -> None:
    edited = {edit.path for edit in reply.edits}
    for block in fenced_blocks(prose):
        if block.content.strip() and (path := _named_path(block)) and path not in edited:
            raise UnusableReply(
                f"{path} is in a code fence, while other files are in blocks. Put it in a FILE or "
                "EDIT block too, or leave it out."
            )


def _from_fences(body: str) -> list[Edit]:
    blocks = [(_fenced_file(block), block) for block in fenced_blocks(body)]
    if not any(path for path, _ in blocks):
        return []
    in_document = False
    for path, block in blocks:
        if not block.closed:
            raise UnusableReply("The reply is cut off: a fenced block never closes.")
        # Taking the rest would apply half a reply, or half a file whose content holds a fence.
        is_patch = block.language in ("diff", "patch") or block.content.startswith("<<<<<<< ")
        is_unnamed = not path and block.language not in _COMMANDS
        if is_patch or is_unnamed or (in_document and not block.language):
            raise UnusableReply(
                "A fenced block is a patch, names no file, or may be part of the one before. "
                "Use FILE and EDIT blocks."
            )
        in_document = bool(path and is_document(path))
    return [WriteFile(path, block.content) for path, block in blocks if path]


def _named_path(block: Fenced) -> str | None:
    label = block.label.replace("**", "") if len(block.label) < 300 else ""
    if not label:
        return None
    bare = re.sub(r"^(?:#+|[-*]|\d+\.) +", "", label).replace("`", "").rstrip(": ")
    found = _PATH_ALONE.fullmatch(bare)
    if not found and block.language not in _COMMANDS:
        found = _PATH_ENDING_SENTENCE.fullmatch(label)
    return tidy_path(found[1]) if found else None


def _from_json(body: str) -> list[Edit]:
    if not re.search(r"""["']files["']\s{0,9}:""", body):
        return []
    files = parse_json_reply(body, _Files).files
    return [WriteFile(tidy_path(file.path), file.content) for file in files]
