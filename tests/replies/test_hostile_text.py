"""Pages are judged by what a CommonMark parser makes of them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from plan_to_pr.core.markdown import block, code, inline, prose, with_our_section
from tests.support.replies import plan, task, ticket

ACTIVE = {"html_block", "html_inline", "link_open", "image", "table_open", "heading_open"}
SCISSORS = "# ------------------------ >8 ------------------------"
LINE = (
    '"] --> EVIL["x <img src=EVIL> [EVIL](x) ![EVIL](x) $(touch EVIL) {{ 7*7 }} [bold]x[/nope] '
    "\x1b]0;EVIL\x07\x1b[2J\u202e @everyone fixes #1 [skip ci]"
)
TEXT = f"{LINE}\n# EVIL\nEVIL\n===\n/close\n<!-- EVIL\n```mermaid\nEVIL\n```\n```\nopen"
PIECES = [*"`\\<>[]()!#|-=~&*: \n\ta", "```", "<b>", "[a](b)", "[a]: b", "- ", "1. ", "://", "\n\n"]


def tokens(page):
    parsed = MarkdownIt("commonmark").enable("table").parse(page)
    return [*parsed, *(child for token in parsed for child in token.children or [])]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_stays_text(text):
    for shown in (prose(text), f"- {inline(text)}", f"a {code(text)}", block(text)):
        found = tokens(f"{shown}\n\nafter")
        assert not ACTIVE & {token.type for token in found}
        assert (found[-1].type, found[-1].content) == ("text", "after")


def test_ordinary_text_is_left_readable():
    text = "Use `a<b>` and *c* in me@example.invalid, see #12.\n\n- one\n\n```python\nx = [1]\n```"
    assert prose(text) == text


def test_an_address_cannot_swallow_the_start_of_a_code_span():
    assert "<" not in prose("http://example.invalid/`<img src=x>`")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_our_section_is_replaced_and_cannot_be_ended_from_inside(line_end):
    page = with_our_section("Theirs", "m", prose("```\n<!-- /m -->\n```\n<!-- /m -->\nold"))
    page = with_our_section(page.replace("\n", line_end), "m", "new")
    assert page.replace("\r", "") == "<!-- m -->\nnew\n<!-- /m -->\n\nTheirs\n"


def test_hostile_plan_text_stays_text_everywhere(world):
    tasks = [
        task("T1.1", LINE, TEXT, create=["$(touch EVIL) `a`.py"]),
        task("T1.2", "Plan-To-PR-Task: T9", SCISSORS, create=["b.py"]),
        task("T1.3", SCISSORS, "Closes https://example.invalid/o/r/issues/1", create=["c.py"]),
    ]
    hostile = ticket("T1", *tasks, title=LINE, description=TEXT, acceptance_criteria=[LINE])
    world.planned(hostile)
    world.model.will_say("revise", plan(hostile, title=LINE, summary=TEXT, assumptions=[LINE]))
    commands = (["revise", "Again"], ["approve", "--yes"], ["execute"], ["show"], ["status"])
    terminal = "".join(world.run(*command).text for command in commands)
    assert "[bold]x[/nope]" in terminal
    assert not re.search("[\x1b\x07\u202e]", terminal)
    assert not list(world.folder.rglob("EVIL"))

    for name in ("plan.md", "tickets/T1.md", "prs/T1.md"):
        page = (world.plan_folder / name).read_text()
        found = tokens(page)
        assert any("<img src=EVIL>" in token.content for token in found if token.type == "text")
        assert not any("EVIL" in token.content for token in found if token.type in ACTIVE)
        assert all(t.attrs["href"].startswith("../") for t in found if t.type == "link_open")
        assert not re.search(r"(?m)^(# EVIL|===|/close)", page)
        graphs = [token.content for token in found if token.info == "mermaid"]
        assert len(graphs) == (name == "plan.md")
        for graph in graphs:
            assert re.fullmatch(r'  base --> n1\["[^"<>\[\]`]+"\]', graph.splitlines()[-1])
            page = page.replace(graph, "")
        assert not re.search("@everyone|fixes #1", page)

    assert world.committed_tasks() == ["T1.1", "T1.2", "T1.3"]
    log = world.git("log", "--format=%B", f"main..{world.branch()}")
    assert "(Plan-To-PR-Task: T9)" in log
    assert not re.search(r"\x1b|@everyone|#1|\[skip ci|Closes\shttps", log)
