"""Bytes by key, shared by all branches and worktrees. Losing it costs time and nothing else."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from zlib import crc32

from plan_to_pr.workspace.repository import Repository

# Raise it when terms, parsing or the layout of a value change.
_FORMAT = 3
_KEYS_A_QUERY = 500
_BUSY_SECONDS = 2


def cache_folder(repo: Repository) -> Path:
    return repo.common_dir / "plan-to-pr" / "index"


class Cache:
    def __init__(self, repo: Repository) -> None:
        self._path = cache_folder(repo) / f"v{_FORMAT}.sqlite"

    def load(self, keys: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Whatever is there and intact."""
        wanted = sorted(keys)
        for start in range(0, len(wanted), 10 * _KEYS_A_QUERY):
            yield from self._load(wanted[start : start + 10 * _KEYS_A_QUERY])

    def _load(self, keys: list[str]) -> list[tuple[str, bytes]]:
        found: list[tuple[str, bytes]] = []

        def select(database: sqlite3.Connection) -> None:
            for start in range(0, len(keys), _KEYS_A_QUERY):
                some = keys[start : start + _KEYS_A_QUERY]
                query = (
                    f"SELECT key, value, sum FROM cache WHERE key IN ({','.join('?' * len(some))})"
                )
                for key, value, checksum in database.execute(query, some):
                    if isinstance(value, bytes) and checksum == _checksum(str(key), value):
                        found.append((key, value))

        self._use(select)
        return found

    def store(self, values: Mapping[str, bytes]) -> None:
        rows = [(key, value, _checksum(key, value)) for key, value in values.items()]
        self._use(lambda database: database.executemany("REPLACE INTO cache VALUES (?,?,?)", rows))

    def _use(self, action: Callable[[sqlite3.Connection], object]) -> None:
        """A damaged file is removed. One that is busy or cannot be written is done without."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, _BUSY_SECONDS)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS cache (key PRIMARY KEY, value, sum)")
                action(database)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                with suppress(OSError):
                    self._path.unlink()
        except OSError:
            return


def _checksum(key: str, value: bytes) -> int:
    return crc32(value, crc32(key.encode()))
