"""Have your model carry out feature requests on real packages, and judge them by hidden tests."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import platformdirs
from filelock import FileLock, Timeout

from evaluation.catalog import Request, read_catalog
from evaluation.evaluating import evaluate, verify
from evaluation.preparing import Site
from evaluation.results import Result, as_markdown, summarise

Found = TypeVar("Found")


def main() -> int:
    parser = _parser()
    given = parser.parse_args()
    try:
        catalog = read_catalog(given.cases)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"{given.cases / 'cases.toml'} cannot be used: {error}")
    known = {request.id: request for request in catalog.requests}
    wanted = [name for names in given.only for name in names.split(",")] or list(known)
    if unknown := [name for name in wanted if name not in known]:
        parser.error(f"there is no request {unknown[0]}; choose from {', '.join(known)}")
    if given.jobs < 1:
        parser.error("--jobs must be 1 or more")
    requests = [known[name] for name in dict.fromkeys(wanted)]
    site = Site(given.work.resolve(), catalog.tools, given.venv and given.venv.resolve())
    try:
        with FileLock(site.folder / "lock", timeout=0):
            return (_verify_all if given.verify else _evaluate_all)(site, requests, given.jobs)
    except Timeout:
        parser.error(f"another run is using {site.folder}; wait, or name another with --work")
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m evaluation", description=__doc__)
    add, cache = parser.add_argument, platformdirs.user_cache_path("plan-to-pr")
    add("--only", action="append", default=[], metavar="ID", help="these requests, as in a,b")
    add("--jobs", type=int, default=1, metavar="N", help="requests to work on at once")
    add("--work", type=Path, default=cache / "evaluation", help="where everything is kept")
    add("--verify", action="store_true", help="check the hidden tests themselves; asks no model")
    add("--cases", type=Path, default=Path(__file__).parent / "cases", help="your own requests")
    add("--venv", type=Path, help="an environment that already has the test tools")
    return parser


def _evaluate_all(site: Site, requests: list[Request], jobs: int) -> int:
    def run(request: Request) -> Result:
        print(f"{request.id}: started", file=sys.stderr)
        result = evaluate(site, request)
        print(f"{request.id}: {result.verdict}", file=sys.stderr)
        return result

    summary = summarise(_each(run, requests, jobs))
    table = as_markdown(summary)
    (site.folder / "results.json").write_text(summary.model_dump_json(indent=2), encoding="utf-8")
    (site.folder / "results.md").write_text(table, encoding="utf-8")
    print(table, end="")
    print(f"The results, repositories and logs are in {site.folder}.", file=sys.stderr)
    return 1 if summary.verdicts["not run"] else 0


def _verify_all(site: Site, requests: list[Request], jobs: int) -> int:
    def run(request: Request) -> bool:
        sound, detail = verify(site, request)
        print(f"{'ok' if sound else 'FAILED'} {request.id}: {detail}", flush=True)
        return sound

    return 0 if all(_each(run, requests, jobs)) else 1


def _each(run: Callable[[Request], Found], requests: list[Request], jobs: int) -> list[Found]:
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(run, requests))


if __name__ == "__main__":
    sys.exit(main())
