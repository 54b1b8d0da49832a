import subprocess
import sys

import pytest
import sqlparse


def check(*arguments):
    command = [sys.executable, "-m", "sqlparse", *arguments, "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "from t1" not in done.stdout.lower()
    assert "Traceback" not in done.stderr
    return done.returncode


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("select 1", ""),
        ("select a, b from orders o, shop.items as i order by a, b", "orders shop.items"),
        ("select * from t1 left outer join t2 x on t1.a = x.a join t1 y using (a)", "t1 t2"),
        ("select * from (select a from t1) sub where a in (select b from t2)", "t1 t2"),
        ("select (select max(a) from t1) from t2 union all select a from t3", "t1 t2 t3"),
        ("with c1 as (select * from t1), c2 as (select * from c1) select * from c2, t2", "t1 t2"),
        ("insert into Orders (a, b) select a, b from drafts", "Orders drafts"),
        ("insert into orders(a, b) values (1, 2)", "orders"),
        ("update t1 set a = 1, b = 2; delete from t2 where a = 1; select * from t1", "t1 t2"),
        ("select extract(year from born), 'from t9' from /* from t8 */ people", "people"),
    ],
)
def test_table_names(sql, tables):
    assert sqlparse.table_names(sql) == tables.split()


@pytest.mark.parametrize(("case", "code"), [("upper", 1), ("lower", 0)])
def test_check(case, code, tmp_path):
    file = tmp_path / "query.sql"
    file.write_text("select a from t1")
    assert check(file, "-k", case) == code
    assert file.read_text() == "select a from t1"


def test_check_leaves_the_output_file_alone(tmp_path):
    file = tmp_path / "query.sql"
    file.write_text("select a from t1")
    assert check(file, "-k", "upper", "-o", file) == 1
    assert file.read_text() == "select a from t1"
