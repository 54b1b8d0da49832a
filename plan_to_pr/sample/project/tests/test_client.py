import contextlib
import io
import unittest

from taskapi import client


class ClientTest(unittest.TestCase):
    def test_prints_the_answer(self):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            client.main(["/tasks"], get=lambda server, path: b"[]")
        self.assertEqual(printed.getvalue(), "[]\n")
