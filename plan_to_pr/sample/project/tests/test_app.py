import json
import unittest

from taskapi.app import App
from taskapi.storage import TaskStore


class AppTest(unittest.TestCase):
    def setUp(self):
        self.app = App(TaskStore())

    def test_an_added_task_is_listed(self):
        self.app.handle("POST", "/tasks", b'{"title": "Pay rent"}')
        listed = json.loads(self.app.handle("GET", "/tasks").body)
        self.assertEqual([task["title"] for task in listed], ["Pay rent"])

    def test_a_task_needs_a_title(self):
        self.assertEqual(self.app.handle("POST", "/tasks", b"{}").status, 400)

    def test_completing_an_unknown_task_is_404(self):
        self.assertEqual(self.app.handle("POST", "/tasks/7/complete").status, 404)
