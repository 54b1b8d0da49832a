"""The repositories that the tools work on, and the edits that the scripted model makes."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.overhead.rig import FailedRun, Rig

MODULES = ("orders", "prices", "stock", "taxes", "refunds", "coupons", "parcels", "invoices")
_MODULE = '''\
"""The shop's {name}."""


def label(number):
    return "{name} " + str(number)


def total(amounts):
    return sum(amounts)
'''
_TEST = f"""\
import importlib
import unittest


class Totals(unittest.TestCase):
    def test_each_module_adds_up(self):
        for name in {MODULES}:
            self.assertEqual(importlib.import_module(name).total([1, 2]), 3)
"""


@dataclass(frozen=True)
class Edit:
    """With nothing to find, it creates the file."""

    request: str
    path: str
    find: str
    replace: str

    def verify(self, rig: Rig, folder: Path, base: str, commit: str) -> None:
        before = rig.git(folder, "show", f"{base}:{self.path}") if self.find else ""
        after = rig.git(folder, "show", f"{commit}:{self.path}")
        if after == before or after != before.replace(self.find, self.replace):
            raise FailedRun(f"{commit} does not hold the edit of {self.path}.")


DJANGO_EDIT = Edit(
    "Make capfirst in django.utils.text use title case for the first letter",
    "django/utils/text.py",
    "    return x[0].upper() + x[1:]\n",
    "    return x[0].title() + x[1:]\n",
)


def shop_edit(name: str) -> Edit:
    line = f'    return "{name} " + str(number)\n'
    request = f"Pad the number in the label of {name} to five digits"
    return Edit(request, f"{name}.py", line, line.replace("(number)", "(number).zfill(5)"))


def shop_addition(number: int) -> Edit:
    content = f'"""Region {number}."""\n\nprint("region {number}")\n'
    return Edit(f"Add a script for region {number}", f"region_{number}.py", "", content)


def create_shop(rig: Rig) -> Path:
    """Ten files, with a test command that plan-to-pr detects."""
    folder = rig.scratch / "shop"
    folder.mkdir()
    files = {f"{name}.py": _MODULE.format(name=name) for name in MODULES}
    for path, text in {**files, "README.md": "# Shop\n", "test_shop.py": _TEST}.items():
        (folder / path).write_text(text)
    for args in (["init"], ["add", "."], ["commit", "--message", "Open the shop"]):
        rig.git(folder, *args)
    return folder
