import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plan_to_pr.core.edits import EditFile, Replacement, WriteFile
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.plan import Discovery, PlanContent
from plan_to_pr.gates.builtin.lost_code import Rewrite, find_lost_code
from plan_to_pr.llm.code_reply import parse_code_reply
from plan_to_pr.llm.json_reply import parse_json_reply
from plan_to_pr.llm.markers import file_block
from plan_to_pr.workspace.changes import resolve_edits
from plan_to_pr.workspace.matching import replace_once
from tests.replies.stress import REPLIES, stretched

SYNTAX = [
    *("<<<FILE a.py>>>\n", "<<<EDIT a.py>>>\n", "<<<FIND>>>\n", "<<<REPLACE>>>\n", "<<<END>>>\n"),
    *("<<<<END>>>>\n", "<<<DELETE a.py>>>\n", "<<<NO-CHANGE>>>\n", "<<<JSON>>>\n", "<<<", ">>>"),
    *("```\n", "```python\n", "b.py\n", "<think>", "</think>", '{"files":[', '{"read":[', "]}"),
    *('{"path":"c","content":"', '"}', "\\ud800", "\r\n", "\ufeff", *"\n\r\t\0 {}[],:'\"\\a"),
]
tricky = st.lists(
    st.sampled_from(SYNTAX) | st.text("é😀\x85\u2028\b\f`~<>", max_size=3), max_size=15
).map("".join)
any_reply = tricky | st.binary().map(lambda raw: raw.decode(errors="replace"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@settings(max_examples=60)
@given(tricky, tricky)
def test_any_content_survives_the_marker_format(first, second):
    reply = parse_code_reply(f"{file_block('x.md', first)}\n{file_block('y.md', second)}")
    assert reply.edits == [WriteFile("x.md", first), WriteFile("y.md", second)]


@settings(max_examples=50)
@given(tricky.map(lambda text: text.replace("\b", "").replace("\f", "")))
def test_content_survives_the_json_fallback(content):
    reply = parse_code_reply(json.dumps({"files": [{"path": "x.md", "content": content}]}))
    assert reply.edits == [WriteFile("x.md", content)]


@settings(max_examples=100)
@given(any_reply)
def test_any_bytes_give_a_result_or_a_refusal(folder, text):
    (folder / "a.py").write_text("a\n")
    with suppress(UnusableReply):
        assert isinstance(parse_json_reply(text, Discovery), Discovery)
    with suppress(UnusableReply):
        reply = parse_code_reply(text)
        assert reply.edits or reply.needs or reply.no_change
        resolve_edits(folder, reply.edits)
    assert (folder / "a.py").read_text() == "a\n"
    for path in ("a.py", "a.js", "a.md"):
        assert find_lost_code([Rewrite(path, text, text, whole=True)], text, ()) == []


small_text = st.text("ab \t\n", max_size=12)


@settings(max_examples=150)
@given(small_text, small_text, small_text)
def test_any_edit_is_applied_or_refused(text, find, replace):
    with suppress(UnusableReply):
        result = replace_once("a", text, Replacement(find, replace.replace("a", "c")))
        assert result.count("c") == replace.count("a")
        assert result.count("a") == text.count("a") - find.count("a")


line = st.binary(max_size=6).map(lambda raw: raw.translate(None, b"\0\n"))
lines = st.lists(st.tuples(line, st.sampled_from([b"\n", b"\r\n"])).map(b"".join), max_size=5)


@settings(max_examples=100)
@given(st.sampled_from([b"", b"\xef\xbb\xbf"]), lines, lines, line)
def test_an_edit_keeps_every_other_byte(folder, bom, above, below, last):
    start, end = bom + b"".join(above), b"".join(below) + last
    (folder / "f").write_bytes(start + b"the old line\r\n" + end)
    edit = EditFile("f", (Replacement("the old line\n", "the new line\n"),))
    (change,) = resolve_edits(folder, [edit])
    assert change.content in (start + b"the new line" + eol + end for eol in (b"\n", b"\r\n"))


@pytest.mark.parametrize("name", REPLIES)
def test_a_large_adversarial_reply_is_refused(name):
    """benchmarks/parsing.py times these at the full size."""
    text = stretched(REPLIES[name], 20_000)
    with pytest.raises(UnusableReply):
        parse_json_reply(text, PlanContent)
    with pytest.raises(UnusableReply):
        parse_code_reply(text)


def test_a_file_near_the_reply_limit_survives():
    content = ("x" * 99 + "\n") * 79_000
    assert parse_code_reply(file_block("big.txt", content)).edits == [WriteFile("big.txt", content)]
