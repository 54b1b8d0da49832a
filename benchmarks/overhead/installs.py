"""Each tool in a virtual environment of its own, installed by pip and so compiled."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def install_pinned(venv: Path, *requirements: str) -> None:
    marker, wanted = venv / "installed", " ".join(requirements)
    if not (marker.exists() and marker.read_text().strip() == wanted):
        _create(venv)
        _pip(venv, "install", *requirements)
        marker.write_text(wanted)


def install_checkout(venv: Path) -> None:
    """From a wheel of the files as they are now. Dependencies are kept until they change."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    marker, wanted = venv / "installed", " ".join(project["dependencies"])
    with tempfile.TemporaryDirectory() as scratch:
        # A copy, since setuptools would leave a build folder, and take stale files from it.
        source = Path(scratch, "source")
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
        if marker.exists() and marker.read_text() == wanted:
            _pip(venv, "install", "--force-reinstall", "--no-deps", str(source))
        else:
            _create(venv)
            _pip(venv, "install", str(source))
            marker.write_text(wanted)


def footprint(venv: Path) -> tuple[float, int]:
    """Megabytes and packages, pip's own included."""
    files = (path for path in (venv / "lib").rglob("*") if path.is_file())
    packages = list(venv.glob("lib/*/site-packages/*.dist-info"))
    return sum(path.stat().st_size for path in files) / 1e6, len(packages)


def _create(venv: Path) -> None:
    print(f"Installing into {venv}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)


def _pip(venv: Path, *args: str) -> None:
    quiet = ["--quiet", "--quiet", "--disable-pip-version-check"]
    subprocess.run([venv / "bin/pip", *args, *quiet], check=True, stdout=sys.stderr)
