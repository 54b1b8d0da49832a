"""The built package works away from the checkout. Its dependencies are lent by this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distributions
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
LEFT_OUT = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*args, python=sys.executable):
    return run(python, "-m", "pip", "--disable-pip-version-check", *args)


def build_flags():
    """With a recent setuptools at hand, the build needs no package index."""
    recent = any(int(d.version.split(".")[0]) >= 77 for d in distributions(name="setuptools"))
    return ["--no-deps", *(["--no-build-isolation"] if recent else [])]


def from_git_url(world, source):
    world.git("init", cwd=source)
    world.git("add", ".", cwd=source)
    world.git("commit", "--message", "Release", cwd=source)
    return f"git+{source.as_uri()}"


def test_the_demo_works_once_installed(world):
    """From git, so that a file which is ignored is missed too. pip goes by way of a wheel."""
    source, home = world.folder / "source", world.folder / "venv"
    shutil.copytree(CHECKOUT, source, ignore=LEFT_OUT)
    shutil.copy(CHECKOUT / ".gitignore", source)
    venv.create(home, symlinks=True)
    [site] = home.glob("lib/*/site-packages")
    # A path in a .pth file brings its packages, but not the hook of the editable install.
    (site / "lent.pth").write_text(sysconfig.get_path("purelib"))

    install = [
        "install",
        "--ignore-installed",
        "--no-compile",
        *build_flags(),
        from_git_url(world, source),
    ]
    pip(*install, python=home / "bin" / "python")
    shutil.rmtree(source)

    installed = {path.name for path in site.iterdir() if not path.suffix}
    assert installed == {"plan_to_pr", "plan_to_pr_prompts", "plan_to_pr_providers"}
    for name, folder in [("", "plan_to_pr"), ("_prompts", "prompts"), ("_providers", "providers")]:
        modules = {
            path.relative_to(CHECKOUT / folder) for path in (CHECKOUT / folder).rglob("*.py")
        }
        assert {m for m in modules if not (site / f"plan_to_pr{name}" / m).exists()} == set()
    away = {"cwd": world.home, "env": world.environment()}
    used = run(home / "bin" / "python", "-c", "import plan_to_pr as p; print(p.__file__)", **away)
    assert Path(used.strip()).is_relative_to(site)
    report = json.loads(run(home / "bin" / "plan-to-pr", "demo", "--json", **away))
    assert [ticket["state"] for ticket in report["plan"]["tickets"]] == ["in review"] * 2
