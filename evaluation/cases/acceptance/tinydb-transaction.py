from contextlib import contextmanager

import pytest
from tinydb import TinyDB, where
from tinydb.middlewares import CachingMiddleware
from tinydb.storages import JSONStorage, MemoryStorage

OPENERS = {
    "memory": lambda path: TinyDB(storage=MemoryStorage),
    "file": TinyDB,
    "cached": lambda path: TinyDB(path, storage=CachingMiddleware(JSONStorage)),
}


@pytest.fixture(params=OPENERS)
def db(request, tmp_path):
    with OPENERS[request.param](tmp_path / "db.json") as opened:
        yield opened


@contextmanager
def failing(db):
    with pytest.raises(ZeroDivisionError), db.transaction():
        yield
        raise ZeroDivisionError


def test_undoes_every_kind_of_change(db):
    db.insert_multiple([{"tags": ["a"]}, {"tags": []}])
    db.table("dropped").insert({"n": 1})
    with failing(db):
        db.update(lambda doc: doc["tags"].append("b"), doc_ids=[1])
        db.remove(doc_ids=[2])
        db.table("made").insert({"n": 2})
        db.drop_table("dropped")
    assert db.all() == [{"tags": ["a"]}, {"tags": []}]
    assert db.tables() == {"_default", "dropped"}


def test_on_an_empty_database(db):
    with failing(db):
        db.insert({"n": 1})
    assert (db.all(), db.tables()) == ([], set())


@pytest.mark.parametrize("drops", [False, True])
def test_a_held_table_sees_the_restored_data(db, drops):
    table, query = db.table("held"), where("n") > 0
    table.insert({"n": 1})
    with failing(db):
        table.insert({"n": 2})
        assert len(table.search(query)) == 2
        if drops:
            db.drop_tables()
    assert table.search(query) == [{"n": 1}]


def test_inserting_works_after_a_truncate_is_undone(db):
    db.insert_multiple({"n": n} for n in range(3))
    with failing(db):
        db.truncate()
        db.insert({"n": 9})
    db.insert({"n": 3})
    assert [doc["n"] for doc in db] == [0, 1, 2, 3]


def test_nesting(db):
    with db.transaction():
        db.insert({"n": 1})
        with failing(db):
            db.insert({"n": 2})
        db.insert({"n": 3})
    with failing(db), db.transaction():
        db.insert({"n": 4})
    assert [doc["n"] for doc in db] == [1, 3]


@pytest.mark.parametrize("kind", ["file", "cached"])
def test_what_reaches_the_file(kind, tmp_path):
    with OPENERS[kind](tmp_path / "db.json") as db:
        with db.transaction():
            db.insert({"n": 1})
        with failing(db):
            db.insert({"n": 2})
    with TinyDB(tmp_path / "db.json") as reopened:
        assert reopened.all() == [{"n": 1}]
