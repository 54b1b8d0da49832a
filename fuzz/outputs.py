"""What programs and services hand back: test output, coverage, pages, and our own journal."""

from contextlib import suppress
from pathlib import Path

from markdown_it import MarkdownIt
from plan_to_pr_providers.services.sections import HtmlStyle, Style, VisibleStyle

from fuzz.target import Target, as_text, saved
from plan_to_pr.core import markdown
from plan_to_pr.core.errors import DamagedState
from plan_to_pr.core.services import Declined
from plan_to_pr.core.spend import CallRecord
from plan_to_pr.core.text import printable
from plan_to_pr.gates.coverage_report import missed_lines
from plan_to_pr.gates.results import complaints, read_results
from plan_to_pr.state.journal import Journal
from plan_to_pr.workspace.excerpt import failure_excerpt

_CALL = (
    '{"version":1,"number":1,"at":"2026-01-02T03:04:05Z","key":{"stage":"plan","call":1},'
    '"model":"a","seconds":0.5,"usage":{"input_tokens":2},"usd":0.1,"reply":"b"}\n'
)
_MARKER = "plan-to-pr:ticket:a/T1"
_STYLES = (Style(), VisibleStyle(), HtmlStyle())
_MARKDOWN = MarkdownIt().enable("table")
_LIVE = {"html_block", "html_inline", "link_open", "image", "heading_open", "table_open"}


def runner_output(data: bytes, _: Path) -> None:
    output = as_text(data)
    results = read_results(output)
    assert not (results.none_ran and (results.any_passed or results.failed))
    excerpt = failure_excerpt(output)
    for text in (excerpt, *results.passed, *results.failed, *complaints(output)):
        assert printable(text) == text
    assert len(excerpt) < 8000


def coverage_report(data: bytes, root: Path) -> None:
    missed = missed_lines(saved(root / "coverage.xml", data), root, "", {"a.py", "src/b.py"})
    assert set(missed or ()) <= {"a.py", "src/b.py"}


def journal(data: bytes, root: Path) -> None:
    """Whatever can be read is still there after the next call is stored."""
    with suppress(DamagedState):
        before = Journal(saved(root / "calls.jsonl", data))
        before.append(CallRecord.model_validate_json(_CALL))
        assert repr(Journal(before.path).records) == repr(before.records)


def ticket_section(data: bytes, _: Path) -> None:
    """Whatever people have written, the page fits, and holds our text or says that it is cut."""
    for style in _STYLES:
        with suppress(Declined):
            page = style.merge(as_text(data), _MARKER, "## Ours\n\n- [ ] one", 4000)
            assert len(page) <= 4000 and style.holds(page, _MARKER)
            assert "Ours" in page or "Cut to fit" in page


def page_text(data: bytes, _: Path) -> None:
    """A model's text brings no HTML, link, image, heading or table onto a page."""
    text = as_text(data)
    for page in (markdown.prose(text), f"- {markdown.inline(text)}", f"a {markdown.code(text)}"):
        blocks = _MARKDOWN.parse(page)
        assert not _LIVE & {t.type for block in blocks for t in (block, *(block.children or ()))}


_RUNS = (
    "FAILED t.py::a[1] - x\nPASSED t.py::b\n== 1 failed, 1 passed in 0.1s ==\na.py:1: E1 x\n",
    "test_a (t.A.test_a)\nDoc ... ok\nERROR: b (t.A.b) (n=1)\nRan 2 tests in 0s\n",
    "FAIL a.test.js\n  ● b\n  ✓ c (1 ms)\nnot ok 1 - d\n  1 failing\n  1) e\n  f:\n# pass 1\n",
    "--- FAIL: TestA (0s)\ntest a ... FAILED\nTests run: 1, Skipped: 0\nno tests ran in 0.1s\n",
)
_REPORTS = (
    '<?xml version="1.0" encoding="utf-8"?><coverage><source>src</source><class filename="b.py">'
    '<line number="1" hits="0"/></class></coverage>',
    "TN:\nSF:a.py\nDA:1,0\nDA:2,3,x\nend_of_record\n",
)
_PAGES = [style.merge("Theirs", _MARKER, "## Old\n\n- [x] one", 4000) for style in _STYLES]
_SYNTAX = (
    "```\n",
    "```py\n",
    "~~~\n",
    "`",
    "<b>",
    "[a](b)",
    "# ",
    "> ",
    "- ",
    "1. ",
    "\\",
    "===\n",
)

TARGETS = [
    Target(runner_output, _RUNS, ("_FailedTest.", "::", " ... ok", "\r", "\x1b[", "²", "٣")),
    Target(coverage_report, _REPORTS, ("../", "/", "\\", "&#0;", "a" * 300, "SF:", "DA:", "utf-7")),
    Target(journal, (_CALL + _CALL[:40], _CALL.strip()), ("\n", "\r", "}\n")),
    Target(ticket_section, _PAGES, (*_SYNTAX, *_PAGES[0].split("\n"), "&#", "<p>", "😀" * 500)),
    Target(
        page_text,
        ("# A\n- `b` <i> [c](d) http://e/`f\n\n```py\n<g>\n```\n| h |\n|---|\n",),
        (*_SYNTAX, "    ", "\t", "\n", "://", "<http://a>", "|-|"),
    ),
]
