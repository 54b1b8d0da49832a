from pathlib import Path

import pytest
import sqlparse
from sqlparse.exceptions import SQLParseError


@pytest.mark.parametrize(
    ("sql", "masked"),
    [
        ("select 1, 2.5, 1E3, 0xFF from t1", "select ?, ?, ?, ? from t1"),
        ("select 'it''s', '' from t where a in (1, 2)", "select ?, ? from t where a in (?, ?)"),
        ("select $$a b$$, $tag$c$tag$", "select ?, ?"),
        ('select "col 1", `c2` from t limit 5', 'select "col 1", `c2` from t limit ?'),
        ("select /* 7 'x' */ 7", "select /* 7 'x' */ ?"),
        ("select $1, :name, %s, %(n)s, ?, 3", "select $1, :name, %s, %(n)s, ?, ?"),
    ],
)
def test_masks(sql, masked):
    assert sqlparse.format(sql, mask_literals=True) == masked
    assert sqlparse.format(sql, mask_literals=False) == sqlparse.format(sql) == sql


def test_with_other_options():
    options = {"reindent": True, "keyword_case": "upper", "truncate_strings": 3}
    masked = sqlparse.format("select a from t where b = 'secret'", mask_literals=True, **options)
    assert masked == "SELECT a\nFROM t\nWHERE b = ?"


def test_a_bad_value_is_refused():
    with pytest.raises(SQLParseError):
        sqlparse.format("select 1", mask_literals="yes")


def test_the_flag(tmp_path, capsys):
    file = tmp_path / "query.sql"
    file.write_text("select 'a', 2")
    assert sqlparse.cli.main([str(file), "--mask-literals"]) == 0
    assert capsys.readouterr().out == "select ?, ?"
    assert sqlparse.cli.main([str(file)]) == 0
    assert capsys.readouterr().out == "select 'a', 2"


def test_the_docs():
    assert "mask_literals" in Path("docs/source/api.rst").read_text()
