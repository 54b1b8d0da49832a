import subprocess
import sys
from pathlib import Path

import pytest
from semver import Version

ASCENDING = ["1.0.0-alpha", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0", "1.9.0+b1", "1.10.0"]
SHUFFLED = [ASCENDING[index] for index in (5, 2, 3, 0, 4, 1)]


def pysemver(*arguments, stdin=""):
    program = "import sys; from semver.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert "invalid choice" not in done.stderr
    return done.returncode, done.stdout.splitlines()


@pytest.mark.parametrize(
    ("other", "part"),
    [
        ("2.0.0-rc.1", "major"),
        (b"1.3.0", "minor"),
        ((1, 2, 4), "patch"),
        ([1, 2, 3, "rc.1"], "prerelease"),
        ({"major": 1, "minor": 2, "patch": 3, "build": "b1"}, "build"),
        (Version(1, 2, 3), None),
    ],
)
def test_diff(other, part):
    assert Version(1, 2, 3).diff(other) == part


def test_diff_refuses_what_compare_refuses():
    with pytest.raises(TypeError):
        Version(1).diff(1.5)
    with pytest.raises(ValueError):
        Version(1).diff("one")


def test_the_diff_command():
    assert pysemver("diff", "1.2.3+a", "1.2.3+b") == (0, ["build"])
    assert pysemver("diff", "1.2.3", "1.2.3") == (0, [])
    assert pysemver("diff", "1.2.3", "one") == (2, [])


def test_the_sort_command():
    assert pysemver("sort", *SHUFFLED) == (0, ASCENDING)
    assert pysemver("sort", "--reverse", stdin="\n\n".join(SHUFFLED)) == (0, ASCENDING[::-1])
    assert pysemver("sort", "1.0.0", "one") == (2, [])


@pytest.mark.parametrize("command", ["diff", "sort"])
def test_the_manual_page(command):
    assert f"pysemver {command}" in Path("docs/pysemver.rst").read_text()
