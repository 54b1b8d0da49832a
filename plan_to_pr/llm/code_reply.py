"""Read edits out of a reply: markers first, then the two forms that models fall back to."""

import re

from pydantic import BaseModel

from plan_to_pr.core.edits import CodeReply, Edit, EditFile, WriteFile
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.limits import MAX_EDITS_PER_REPLY
from plan_to_pr.core.paths import tidy_path
from plan_to_pr.llm.fences import Fenced, fenced_blocks
from plan_to_pr.llm.json_reply import parse_json_reply
from plan_to_pr.llm.markers import parse_markers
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
    reply = parse_markers(body)
    if not (reply.edits or reply.needs or reply.no_change is not None):
        reply.edits = _from_fences(body) or _from_json(body)
    if not (reply.edits or reply.needs or reply.no_change is not None):
        raise UnusableReply("The reply holds no <<<FILE path>>> or <<<EDIT path>>> block.")
    if reply.no_change == "" and not reply.edits:
        raise UnusableReply("NO-CHANGE needs a reason on the lines after it.")
    size = sum(len(e.replacements) if isinstance(e, EditFile) else 1 for e in reply.edits)
    if size + len(reply.needs) > MAX_EDITS_PER_REPLY:
        raise UnusableReply(f"The reply is over the limit of {MAX_EDITS_PER_REPLY} edits.")
    return reply


def _from_fences(body: str) -> list[Edit]:
    blocks = [(_named_path(block), block) for block in fenced_blocks(body)]
    if not any(path for path, _ in blocks):
        return []
    for path, block in blocks:
        if not block.closed:
            raise UnusableReply("The reply is cut off: a fenced block never closes.")
        # Taking the rest would apply half a reply, or half a file whose content holds a fence.
        is_patch = block.language in ("diff", "patch") or block.content.startswith("<<<<<<< ")
        if is_patch or (not path and block.language not in _COMMANDS):
            raise UnusableReply(
                "A fenced block is a patch, or names no file. Use FILE and EDIT blocks."
            )
    return [WriteFile(path, block.content) for path, block in blocks if path]


def _named_path(block: Fenced) -> str | None:
    label = block.label.replace("**", "") if len(block.label) < 300 else ""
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
