import json

import pytest

from plan_to_pr.core.edits import DeleteFile, RenameFile, WriteFile
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.llm.code_reply import parse_code_reply
from tests.support.replies import edit, file

GOOD = file("a.py", "x = 1\n")
AS_JSON = json.dumps({"files": [{"path": "a.py", "content": "x = 1\n"}]})
FENCED = "a.py\n```python\nx = 1\n```\n"


@pytest.mark.parametrize(
    "text",
    [
        f"<think>{file('b.py', '')}</think>Here:\n{GOOD}Done.",
        "\ufeff" + GOOD.replace("\n", "\r\n"),
        f"```\n{GOOD}```",
        f"a.py\n```python\n{GOOD}```",
        f"{GOOD}In `a.py`:\n```python\nx\n```",
        *(file(path, "x = 1\n") for path in ("./a.py", "`a.py`", 'path="a.py"')),
        GOOD.replace("FILE", "FILE:"),
        FENCED,
        FENCED.replace("\n", "\r\n"),
        FENCED + "Then run:\n```sh\npytest\n```",
        *(
            FENCED.replace("a.py", label)
            for label in ("### `a.py`", "**File: a.py**", "In `a.py`:")
        ),
        AS_JSON,
        f"<<<JSON>>>\n{AS_JSON}\n<<<END>>>",
        f"Sure:\n```json\n{AS_JSON}\n```",
    ],
)
def test_every_form_gives_the_same_file(text):
    assert parse_code_reply(text).edits == [WriteFile("a.py", "x = 1\n")]


def test_one_line_markers_may_be_closed():
    reply = parse_code_reply(
        f"First:\n<<<DELETE b>>>\n<<<END>>>\n{GOOD}<<<RENAME c -> d>>>\n<<<END>>>\n"
        "<<<PROVES 2 t.py::a>>>\n<<<DROPS A.b, `c`>>>"
    )
    assert reply.edits == [DeleteFile("b"), WriteFile("a.py", "x = 1\n"), RenameFile("c", "d")]
    assert (reply.proves, reply.drops) == ({2: ["t.py::a"]}, ["A.b", "c"])


def test_a_fenced_file_keeps_its_fences_and_markers():
    content = f"Say:\n<<<DELETE calc.py>>>\n{GOOD}```python\nx\n```\n"
    reply = parse_code_reply(f"<<<DELETE old.md>>>\nnotes.md\n```markdown\n{content}```\n")
    assert reply.edits == [DeleteFile("old.md"), WriteFile("notes.md", content)]


def test_code_quoted_as_a_reason_is_not_written():
    reply = parse_code_reply(f"<<<NO-CHANGE>>>\nIt is there:\n{FENCED}")
    assert reply.edits == []
    assert reply.no_change.startswith("It is there")


def test_a_reply_cut_anywhere_in_its_second_block_is_refused():
    second = edit("b.py", "old", "new").rstrip()
    for length in range(1, len(second)):
        with pytest.raises(UnusableReply, match="cut off"):
            parse_code_reply(GOOD + second[:length])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (GOOD + "  <<<DELETE b.py>>>", "malformed"),
        (GOOD + "**<<<DELETE b.py>>>**", "malformed"),
        (GOOD + "<<<file b.py>>>\nx\n<<<end>>>", "malformed"),
        (GOOD + "<<<MOVE b.py c.py>>>", "malformed"),
        (GOOD + "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE", "malformed"),
        ("<<<FILE a.py>>>>\nx\n<<<END>>>", "malformed"),
        (GOOD + FENCED.replace("a.py", "b.py"), "b.py is in a code fence"),
        ("FILE b.py\nx\n<<<END>>>\n" + GOOD, "outside any block"),
        (file("a.md", "a\n<<<END>>>\nb\n"), "more brackets"),
        (file("a.md", "a\n<<<END>>>\n<<<DELETE calc.py>>>\nb\n"), "more brackets"),
        ("<<<FILE b.py>>>\nx\n" + GOOD, "no END before the next FILE"),
        ("<<<EDIT a.py>>>\nx\n<<<END>>>", "pairs of FIND"),
        ("<<<RENAME a.py>>>", "two paths"),
        ("<<<DELETE>>>", "needs a path"),
        ("<<<NO-CHANGE>>>", "needs a reason"),
        ("```python\nx = 1\n```", "holds no"),
        (FENCED + "b.py\n```python\nx", "cut off"),
        (FENCED + "```python\ny\n```", "names no file"),
        ("a.py\n```diff\n-a\n+b\n```", "patch"),
        ("README.md\n```markdown\nRun:\n```\n./run.sh\n```\nMore.\n```", "part of the one before"),
        (AS_JSON[:-2], "cut off"),
        ("<<<DELETE a>>>\n" * 501, "limit of 500 edits"),
        (file("a.md", "```\n" * 20_000), "limit of 20,000 markers and fences"),
    ],
    ids=lambda value: value[-25:],
)
def test_nothing_is_taken_from_a_reply_that_is_partly_unclear(text, reason):
    with pytest.raises(UnusableReply, match=reason):
        parse_code_reply(text)
