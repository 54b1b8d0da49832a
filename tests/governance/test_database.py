import hashlib
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from plan_to_pr.control_plane import access, schema
from plan_to_pr.control_plane.database import Database
from plan_to_pr.control_plane.queries import Queries
from plan_to_pr.core.errors import UsageError


@pytest.fixture
def database(place):
    with closing(Database(place)) as database:
        yield database


def test_the_migrations_build_exactly_todays_tables(database):
    database.migrate()
    with database.read() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []


def test_a_database_of_the_first_release_still_opens(database):
    """revision_0001.sql is frozen: when this fails, mend the migration."""
    database.migrate("0001")
    rows = Path(__file__).with_name("revision_0001.sql").read_text()
    with database.write() as db:
        for line in rows.replace("HASH", hashlib.sha256(b"old").hexdigest()).splitlines():
            db.exec_driver_sql(line)

    database.migrate()
    assert access.authenticate(database, "old", "operator").name == "admin"
    with database.read() as db:
        read = Queries(db, timedelta(minutes=30))
        assert (read.agent("old").state, read.agent("old").budget.daily_usd) == ("quarantined", 5)
        assert (read.run("old", "r").state, read.run("old", "r").cost_usd) == ("done", 0.25)
        assert read.calls("old", "r", None).items[0].latency_ms == 1500
        assert read.audit("old", False, None).items[0].detail == "held"


def test_a_database_of_a_newer_release_is_refused(database):
    database.migrate()
    with database.write() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UsageError, match="newer release"):
        database.migrate()


def test_a_database_that_goes_away_is_an_outage_not_a_denial(plane, running_app, tmp_path):
    assert plane.http.get("/health").json() == {"ok": True}
    running_app[0].state.database = Database(str(tmp_path / "gone" / "plane.db"))
    assert "decision" not in plane.agent("/runs", 503)
    assert plane.http.get("/health").status_code == 503
