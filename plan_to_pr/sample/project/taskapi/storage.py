"""Tasks, kept in SQLite."""

import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Task:
    id: int
    title: str
    completed_at: str | None = None


class TaskStore:
    def __init__(self, path: str = ":memory:") -> None:
        self._db = sqlite3.connect(path, isolation_level=None)
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS tasks (id INTEGER PRIMARY KEY, title, completed_at)"
        )

    def add(self, title: str) -> Task:
        cursor = self._db.execute("INSERT INTO tasks (title) VALUES (?)", (title,))
        return Task(cursor.lastrowid, title)

    def complete(self, task_id: int, at: datetime | None = None) -> bool:
        stamp = (at or datetime.now(UTC)).isoformat(timespec="seconds")
        cursor = self._db.execute(
            "UPDATE tasks SET completed_at = ? WHERE id = ?", (stamp, task_id)
        )
        return cursor.rowcount == 1

    def all(self) -> list[Task]:
        return [Task(*row) for row in self._db.execute("SELECT * FROM tasks ORDER BY id")]
