import pytest
from tinydb import TinyDB, where
from tinydb.storages import MemoryStorage


@pytest.fixture(params=["memory", "file"])
def db(request, tmp_path):
    in_memory = request.param == "memory"
    with TinyDB(storage=MemoryStorage) if in_memory else TinyDB(tmp_path / "db.json") as opened:
        opened.table("old").insert_multiple({"n": n} for n in (1, 2, 3))
        opened.table("old").remove(doc_ids=[1])
        opened.table("other").insert({"n": 9})
        yield opened


def test_keeps_documents_and_ids(db):
    db.rename_table("old", "new")
    assert db.tables() == {"new", "other"}
    assert [(doc.doc_id, doc["n"]) for doc in db.table("new")] == [(2, 2), (3, 3)]
    assert db.table("other").all() == [{"n": 9}]


def test_tables_that_were_queried_before(db):
    query = where("n") == 2
    assert (db.table("old").search(query), db.table("new").search(query)) == ([{"n": 2}], [])
    db.rename_table("old", "new")
    assert (db.table("old").search(query), db.table("new").search(query)) == ([], [{"n": 2}])
    assert db.table("new").insert({"n": 4}) == 4
    assert (len(db.table("old")), len(db.table("new"))) == (0, 3)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [("missing", "new", KeyError), ("old", "other", ValueError), ("old", "old", ValueError)],
)
def test_a_refusal_changes_nothing(db, old, new, error):
    with pytest.raises(error):
        db.rename_table(old, new)
    assert {name: len(db.table(name)) for name in db.tables()} == {"old": 2, "other": 1}


def test_an_empty_database():
    with pytest.raises(KeyError):
        TinyDB(storage=MemoryStorage).rename_table("old", "new")
