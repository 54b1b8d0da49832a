"""How parsing and applying scale on adversarial input: `python -m benchmarks.parsing [NAME...]`.

Prints CPU seconds at a quarter of the size limit and at the limit. Linear work has a ratio near 4,
and quadratic work one near 16.
"""

import random
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from plan_to_pr.core.edits import Replacement
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.limits import MAX_FILE_BYTES, MAX_REPLY_BYTES
from plan_to_pr.core.markdown import prose
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.core.secrets import redact_credentials
from plan_to_pr.gates.builtin.lost_code import Rewrite, find_lost_code
from plan_to_pr.llm.code_reply import parse_code_reply
from plan_to_pr.llm.json_reply import parse_json_reply
from plan_to_pr.workspace.matching import replace_once
from tests.replies.stress import REPLIES, stretched


def parse_both(text: str) -> None:
    """All that is done to a reply: more than any one reply gets, which has one format."""
    text = redact_credentials(text)
    with suppress(UnusableReply):
        parse_code_reply(text)
    parse_json_reply(text, PlanContent)


def find_half(text: str) -> None:
    replace_once("a.py", text, Replacement(text[: len(text) // 2] + "b\n", ""))


def find_missing(text: str) -> None:
    replace_once("a.py", text, Replacement(text[:400][::-1], ""))


def rewrite(path: str, text: str) -> None:
    find_lost_code([Rewrite(path, text, text.replace("a", "c"), whole=True)], "", ())


def similar_lines(size: int) -> str:
    pick = random.Random(0).choices
    return "".join("".join(pick("ab ", k=99)) + "\n" for _ in range(size // 100))


def many_secrets(size: int) -> str:
    pick = random.Random(0).randbytes
    return "".join(f"token={pick(12).hex()}\n" for _ in range(size // 31))


def report(name: str, run: Callable[[str], object], make: Callable[[int], str], limit: int) -> None:
    if sys.argv[1:] and not any(wanted in name for wanted in sys.argv[1:]):
        return
    seconds = []
    for text in (make(limit // 4), make(limit)):
        start = time.process_time()
        with suppress(UnusableReply):
            run(text)
        seconds.append(time.process_time() - start)
    small, large = seconds
    print(f"{name:<30}{limit // 10**6} MB{small:9.3f}{large:8.3f}{large / small:7.1f}", flush=True)


def main() -> None:
    print(f"{'input':<29}limit  quarter    full  ratio")
    for name, parts in REPLIES.items():
        report(f"reply: {name}", parse_both, partial(stretched, parts), MAX_REPLY_BYTES)
    report("reply: many secrets", parse_both, many_secrets, MAX_REPLY_BYTES)
    repeated: list[tuple[str, Callable[[str], object], str]] = [
        ("edit: equal lines", find_half, "a\n"),
        ("lost code: Python", partial(rewrite, "a.py"), "def a(b):\n    return b\n"),
        ("lost code: JavaScript", partial(rewrite, "a.js"), "  a a a a(b) {\n"),
        ("lost code: one long line", partial(rewrite, "a.js"), "a "),
        ("Markdown: mixed syntax", prose, "`a <[&fix @"),
        ("Markdown: fences", prose, "```a\nb\n"),
        ("Markdown: list marks", prose, "- "),
    ]
    for name, run, part in repeated:
        report(name, run, partial(stretched, ("", part, "")), MAX_FILE_BYTES)
    report("edit: similar lines", find_missing, similar_lines, MAX_FILE_BYTES)
    report("lost code: similar lines", partial(rewrite, "a.txt"), similar_lines, MAX_FILE_BYTES)


if __name__ == "__main__":
    main()
