"""python -m benchmarks.overhead [--runs N] [--only CASE...] [--peers [PEER...]]

plan-to-pr beside aider and mini-swe-agent, against one scripted server. See docs/benchmarks.md.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.locate.cases import release
from benchmarks.overhead import installs, projects
from benchmarks.overhead.cases import CASES, Bench
from benchmarks.overhead.rig import FailedRun, Rig
from benchmarks.overhead.server import serving
from benchmarks.overhead.table import Row, as_json, as_markdown, describe_machine
from benchmarks.overhead.tools import PEERS, PlanToPr

_CACHE = installs.ROOT / ".bench"
_DJANGO, _DJANGO_VENV = _CACHE / "django-5.2", _CACHE / "django-needs"
_LOOPBACK_ONLY = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]


def parse() -> argparse.Namespace:
    peers = [peer.name for peer in PEERS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.overhead")
    parser.add_argument("--runs", type=int, default=5, help="of which the median counts")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers, help="none: ours alone")
    parser.add_argument("--json", type=Path, default=_CACHE / "results.json")
    parser.add_argument("--installed", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    if sys.platform != "linux":
        parser.error("it measures through /proc, so it needs Linux")
    options.peers = [peer for peer in PEERS if peer.name in options.peers]
    return options


def install(options: argparse.Namespace) -> None:
    """All that needs the network."""
    _CACHE.mkdir(exist_ok=True)
    installs.install_checkout(_CACHE / PlanToPr.name)
    for peer in options.peers:
        installs.install_pinned(_CACHE / peer.name, peer.requirement)
    if "django" in options.only:
        release("pypi", "django", "5.2", _CACHE)
        installs.install_pinned(_DJANGO_VENV, "asgiref==3.8.1", "sqlparse==0.5.3")


def leave_the_network() -> None:
    """Starts again in a namespace, and returns only where there can be none."""
    if shutil.which("bwrap") and not subprocess.run([*_LOOPBACK_ONLY, "true"]).returncode:
        os.execvp("bwrap", [*_LOOPBACK_ONLY, sys.executable, *sys.orig_argv[1:], "--installed"])
    print("bubblewrap cannot run here, so the tools are not cut off the network.", file=sys.stderr)


def measure(options: argparse.Namespace, rig: Rig) -> list[Row]:
    ours = PlanToPr(rig, _CACHE / PlanToPr.name)
    peers = [peer(rig, _CACHE / peer.name) for peer in options.peers]
    shop = projects.create_shop(rig)
    bench = Bench(rig, ours, peers, options.runs, shop, _DJANGO, _DJANGO_VENV / "bin/python")
    # Not counted: a tool's first run fills its caches in the home folder.
    for tool in (ours, *peers):
        with rig.clone(shop) as folder:
            tool.make(folder, projects.shop_edit("orders"))
    rows: list[Row] = []
    for name in options.only:
        print(name, file=sys.stderr)
        rows += CASES[name](bench)
    return rows


def main() -> None:
    options = parse()
    if not options.installed:
        install(options)
        leave_the_network()
    machine = describe_machine(options.runs, os.getloadavg()[0])
    with serving() as server, tempfile.TemporaryDirectory() as scratch:
        try:
            rows = measure(options, Rig(Path(scratch), server))
        except FailedRun as failure:
            sys.exit(f"A run failed, so there are no figures. {failure}")
    print(as_markdown(rows, [tool.name for tool in (PlanToPr, *options.peers)], machine))
    options.json.write_text(as_json(rows, machine))


if __name__ == "__main__":
    main()
