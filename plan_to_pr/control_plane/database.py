"""Opening, migrating and writing to SQLite or PostgreSQL."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import platformdirs
import sqlalchemy as sa

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.text import one_line

_MIGRATION_LOCK = 0x706C616E
_WHAT_TO_GIVE = "Give --database a file's path, or postgresql://USER@HOST/NAME."


def database_url(place: str | None) -> sa.URL:
    """`place` is a URL, a file's path, or nothing for a file in the user's data folder."""
    if not place:
        data = os.environ.get("XDG_DATA_HOME") or platformdirs.user_data_dir()
        place = str(Path(data, "plan-to-pr", "control-plane.db"))
    if "://" in place:
        try:
            url = sa.make_url(place.strip())
        except (sa.exc.ArgumentError, ValueError):
            raise UsageError("The database URL does not parse.", _WHAT_TO_GIVE) from None
        if url.get_backend_name().lower() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name().lower() != "sqlite" or url.database in (None, "", ":memory:"):
            raise UsageError("The database must be a SQLite file or PostgreSQL.", _WHAT_TO_GIVE)
        place = str(url.database)
    return sa.URL.create("sqlite", database=str(Path(place).expanduser().absolute()))


class Database:
    def __init__(self, place: str | None) -> None:
        self.url = database_url(place)
        self._is_sqlite = self.url.drivername == "sqlite"
        self._turn: AbstractContextManager[Any] = nullcontext()
        if self._is_sqlite:
            self._engine = sa.create_engine(self.url, connect_args={"timeout": 30}, pool_size=40)
            sa.event.listen(self._engine, "connect", _tune_sqlite)
            # SQLite's writers poll for its one lock; a queue is quicker and fairer.
            self._turn = threading.Lock()
        else:
            self._engine = sa.create_engine(
                self.url, pool_pre_ping=True, pool_size=10, connect_args={"connect_timeout": 10}
            )

    @property
    def name(self) -> str:
        if self._is_sqlite:
            return str(self.url.database)
        return self.url.set(drivername="postgresql", query={}).render_as_string()

    def read(self) -> sa.Connection:
        return self._engine.connect()

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, on disk by the time the block ends."""
        with self._turn, self._engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def migrate(self, revision: str = "head") -> None:
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", "plan_to_pr.control_plane:migrations")
        try:
            if self._is_sqlite and not (path := Path(self.name)).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
            with self.write() as connection:
                if not self._is_sqlite:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
                settings.attributes["connection"] = connection
                command.upgrade(settings, revision)
        except util.CommandError as error:
            raise UsageError(
                f"{self.name} was written by a newer release or another program ({error}).",
                "Upgrade plan-to-pr, or name another database. This one was not changed.",
            ) from None
        except (sa.exc.DBAPIError, OSError) as error:
            cause = one_line(str(getattr(error, "orig", error)))
            raise UsageError(f"Cannot open {self.name}: {cause}", _WHAT_TO_GIVE) from None

    def close(self) -> None:
        self._engine.dispose()


def _tune_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `write` begins its own transactions.
    for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {setting}")
