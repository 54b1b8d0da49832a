"""Request files, as people and spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plan_to_pr.core.errors import UsageError
from plan_to_pr.pipeline.batch.request_file import read_requests

WANTED = ["Add CSV export, with a header", "Show prices in €; round them"]
A, B = WANTED


@pytest.fixture
def read(tmp_path):
    def read(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return [text for _, text in read_requests(path)]

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"# For March\n{A}\n\n  {B}  \n---"),
        ("a.txt", f"1. {A}\n2) {B}\n"),
        ("a", f"• {A}\n- [x] Done already\n* [ ] {B}"),
        ("a.md", f"# Wishes\n\nOne a line.\n\n- {A}\n- [X] Done\n\n## More\n\n1. [ ] {B}\n"),
        ("a.md", f"---\ntags:\n  - x\n---\n- {A}\n<!--\n- Not yet\n-->\n```\n- code\n```\n+ {B}"),
        ("a.MD", f"Wishes\n======\n\n{A}\n{B}\n"),
        ("a.md", f"Intro\n\n| Who | Request |\n|---|---|\n| Ann | {A} |\n| Bo | {B} |\n"),
        ("a.csv", f'ID,Request,Owner\n1,"{A}",Ann\n,,\n2,{B}\n3,,Bo\n'),
        ("a.csv", f'Requests, March;;\n\nRequest;;\nID; REQUEST ;Owner\n1;{A};Ann\n2;"{B}";Bo\n'),
        ("a.csv", f'sep=;\nFeature request;Requested by\n{A};Ann\n"{B}";Bo\n'),
        ("a.csv", f"Feature requests\nExported in March\n\nRequest\n{A}\n{B}\n"),
        ("a.csv", f'request;;\n{A};;\n"{B}";;\n'),
        ("a.csv", f'Request,Type\n"{A}",Request\nRequest,Type\n{B},Bug\n'),
        ("a.csv", f"```csv\nrequest\n{A}\n\x1b[32m{B}\x1b[0m\n```\n"),
        ("a.txt", f"Backlog\t\nRequest\tOwner\n{A}\tAnn\n{B}\tBo\n"),
    ],
)
def test_every_form_gives_the_same_requests(read, name, text):
    assert read(name, text) == WANTED
    for encoding in ("utf-8-sig", "cp1252", "utf-16"):
        assert read(name, text.replace("\n", "\r\n"), encoding) == WANTED


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_what_is_indented_under_an_item_belongs_to_it(read, name):
    text = "- Add export\n  as CSV\n  - with `a_b`\n\n- #12 is slow\n"

    assert read(name, text) == ["Add export\nas CSV\n- with `a_b`", "#12 is slow"]


def test_long_runs_of_blanks_are_read_through(read):
    """Untimed: at this size, quadratic work would not end."""
    assert read("a.txt", " " * 500_000 + "a" + "\n" * 40_000 + "b") == ["a", "b"]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv"])
def test_an_empty_file_holds_no_requests(read, name):
    assert read(name, "\ufeff\n") == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "ID,Type,Title\n1,Request,Add it\n", "no request column"),
        ("a.csv", "Requests,\nID,Title\n1,Add it\n", "no request column"),
        ("a.csv", "Requests\nID,Title\n1,Add it\n", "no request column"),
        ("a.md", "| ID | Title |\n|---|---|\n| 1 | Add it |\n", "no request column"),
        ("a.csv", "Request,request\na,b\n", "line 1 names two request columns"),
        ("a.csv", "ID,Request\n1,Add a, b\n", "line 2 has more cells"),
        ("a.csv", 'ID,Request\n1,Add a\n2,"Add b\n3,Add c\n', "quote in line 3 is never closed"),
        pytest.param("a.md", "- a\n" * 50_001, "limit of 50,000 lines", id="long"),
        ("a.xlsx", b"PK\x03\x04", "workbook"),
        ("a.txt", b"\x00\x01", "not a text file"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_by_its_cause(read, name, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(name, content)


@settings(max_examples=60)
@given(
    texts=st.lists(st.text('ab,;\t"\n|é', max_size=12).map(lambda t: f"Add {t}."), max_size=4),
    separator=st.sampled_from(",;\t"),
    titles=st.lists(st.sampled_from([[], ["Requests"], ["Backlog; March, 2026", ""]]), max_size=3),
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, texts, separator, titles):
    saved, path = io.StringIO(), tmp_path_factory.getbasetemp() / "saved.csv"
    rows = [*titles, ["ID", "Request"], *enumerate(texts)]
    csv.writer(saved, delimiter=separator).writerows(rows)
    path.write_bytes(saved.getvalue().encode("cp1252"))

    assert [text for _, text in read_requests(path)] == texts
