"""Download the packages, and make a repository of one for each request."""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

from evaluation.catalog import Package, Request
from plan_to_pr.workspace.repository import Repository


class NotRun(Exception):
    """Something other than the model or the product stood in the way."""


@dataclass(frozen=True)
class Site:
    """The work folder. Each step is skipped once it is done."""

    folder: Path
    tools: list[str]
    given_venv: Path | None = None
    _installing: threading.Lock = field(default_factory=threading.Lock)

    def folder_of(self, request: Request) -> Path:
        return self.folder / request.id

    def repository(self, request: Request) -> Repository:
        root = self.folder_of(request) / "repo"
        with self._installing:
            venv = self.given_venv or self._venv()
            archive = self._archive(request.package)
        if not root.exists():
            _unpack(archive, root, venv)
        return Repository.containing(root)

    def _venv(self) -> Path:
        venv = self.folder / "venv"
        marker, wanted = venv / "tools.txt", "\n".join(self.tools)
        if not marker.exists() or marker.read_text() != wanted:
            _python("making the tests' environment", "-m", "venv", "--clear", "--without-pip", venv)
            _pip("installing the test tools", "--python", venv, "install", *self.tools)
            marker.write_text(wanted)
        return venv

    def _archive(self, package: Package) -> Path:
        archive = self.folder / "downloads" / f"{package.name}-{package.version}.tar.gz"
        if not archive.exists():
            archive.parent.mkdir(parents=True, exist_ok=True)
            # Given the hash, pip checks it before it runs any of the package's build code.
            pin = archive.with_name(f"{package.name}.txt")
            pin.write_text(f"{package.name}=={package.version} --hash=sha256:{package.sha256}\n")
            options = ("--no-deps", "--no-binary", package.name, "--dest", archive.parent)
            _pip(f"downloading {archive.name}", "download", *options, "--requirement", pin)
        if hashlib.sha256(archive.read_bytes()).hexdigest() != package.sha256:
            raise NotRun(f"{archive} does not have the pinned SHA-256. Delete it, and run again.")
        return archive


def _unpack(archive: Path, root: Path, venv: Path) -> None:
    """Moved into place last, so that a kill leaves no half-made repository."""
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch, tarfile.open(archive) as source:
        source.extractall(scratch, filter="data")
        (unpacked,) = Path(scratch).iterdir()
        repo = Repository.create(unpacked, "Evaluation", "evaluation@example.invalid", archive.name)
        (repo.common_dir / "info").mkdir(exist_ok=True)
        (repo.common_dir / "info/exclude").write_text("/.venv\n")
        (unpacked / ".venv").symlink_to(venv)
        unpacked.rename(root)


def _pip(purpose: str, *arguments: str | Path) -> None:
    _python(purpose, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


def _python(purpose: str, *arguments: str | Path) -> None:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise NotRun(f"{purpose} failed: {done.stderr.strip()[-500:]}")
