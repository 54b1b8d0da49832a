import subprocess
import sys
from pathlib import Path

import pytest
from semver import Version


@pytest.mark.parametrize(
    ("expression", "inside", "outside"),
    [
        (">=1.2.0, <2.0.0", "1.2.0 1.10.3", "1.1.9 2.0.0"),
        (">1.0.0,!=1.5.0,<=2.0.0", "1.0.1 2.0.0", "1.0.0 1.5.0"),
        ("^1.2.3", "1.2.3 1.10.0 1.2.3+b7", "1.2.2 2.0.0 1.2.3-rc.1 2.0.0-rc.1"),
        ("^0.2.3", "0.2.3 0.2.10", "0.2.2 0.3.0"),
        ("^0.0.3", "0.0.3", "0.0.2 0.0.4 0.1.0"),
        ("^1.2.3-beta.2", "1.2.3-beta.4 1.2.3 1.9.0", "1.2.3-beta.1 2.0.0"),
        ("~1.2.3", "1.2.3 1.2.10", "1.2.2 1.3.0"),
        ("~0.0.3", "0.0.3 0.0.9", "0.1.0"),
        ("^1.2.3, !=1.4.0", "1.3.0", "1.4.0 2.1.0"),
    ],
)
def test_ranges(expression, inside, outside):
    versions = f"{inside} {outside}".split()
    assert [v for v in versions if Version.parse(v).match(expression)] == inside.split()


@pytest.mark.parametrize(
    ("version", "expression", "code"),
    [
        ("1.4.0", "^1.2.3", 0),
        ("1.4.0", "1.4.0", 0),
        ("2.0.0", ">=1.0.0, <2.0.0", 1),
        ("one", "^1.2.3", 2),
        ("1.4.0", "^one", 2),
        ("1.4.0", "<1.0.0, nonsense", 2),
    ],
)
def test_the_command(version, expression, code):
    program = "import sys; from semver.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "match", version, expression]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (code, "")
    assert "invalid choice" not in done.stderr


def test_the_docs():
    docs = "\n".join(page.read_text() for page in Path("docs").rglob("*.rst"))
    assert "pysemver match" in docs
    assert any(f"^{digit}." in docs for digit in "0123456789")
