import unittest
from datetime import UTC, datetime

from taskapi.storage import Task, TaskStore


class TaskStoreTest(unittest.TestCase):
    def setUp(self):
        self.store = TaskStore()

    def test_a_new_task_is_open(self):
        self.store.add("Water the plants")
        self.assertEqual(self.store.all(), [Task(1, "Water the plants")])

    def test_completing_records_the_time(self):
        task = self.store.add("Water the plants")
        self.store.complete(task.id, datetime(2026, 3, 1, tzinfo=UTC))
        self.assertEqual(self.store.all()[0].completed_at, "2026-03-01T00:00:00+00:00")
