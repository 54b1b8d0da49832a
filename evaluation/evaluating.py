"""One request, from the package's archive to its verdict."""

from evaluation.catalog import Request
from evaluation.driving import GaveUp, Product
from evaluation.judging import Judge, judging, tally
from evaluation.preparing import NotRun, Site
from evaluation.results import Result, Verdict
from plan_to_pr.core.errors import PlanToPrError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.workspace.repository import Repository

_OBSTACLES = (NotRun, PlanToPrError, OSError)


def evaluate(site: Site, request: Request) -> Result:
    """A verdict is final. A request that was not run is tried again next time."""
    folder = site.folder_of(request)
    saved = folder / "result.json"
    if saved.exists():
        return Result.model_validate_json(saved.read_bytes())
    try:
        product = Product(request, prepare(site, request), folder / "logs")
    except _OBSTACLES as error:
        return Result(request=request.id, verdict="not run", detail=str(error))
    result = _attempt(product)
    result.tickets, result.retries = product.tickets(), product.retries()
    for call in product.calls():
        result.spend.add(call)
        result.repairs += call.key.stage == "repair"
    if result.verdict != "not run":
        write_atomically(saved, result.model_dump_json(indent=2))
    return result


def prepare(site: Site, request: Request) -> Repository:
    """No call is spent on a package whose own tests fail here."""
    repo, folder = site.repository(request), site.folder_of(request)
    if not (ready := folder / "ready").exists():
        with judging(request, repo, folder / "logs/untouched") as judge:
            if not (outcome := judge.suite()).passed:
                raise NotRun(f"The untouched package fails its own tests: {tally(outcome)}.")
        ready.touch()
    return repo


def verify(site: Site, request: Request) -> tuple[bool, str]:
    """Whether the hidden tests tell the untouched package from the reference solution, and how."""
    try:
        repo = prepare(site, request)
        with judging(request, repo, site.folder_of(request) / "logs/verify") as judge:
            before = judge.acceptance()
            judge.apply_solution()
            verdict, detail = _judge(judge)
    except _OBSTACLES as error:
        return False, f"not run: {error}"
    sound = not before.passed and verdict == "delivered"
    return sound, f"untouched: {tally(before)}; solved: {detail}"


def _attempt(product: Product) -> Result:
    request, sandbox = product.request, ""
    verdict: Verdict
    try:
        branches = product.deliver()
        with judging(request, product.repo, product.logs) as judge:
            sandbox, merged = judge.sandbox, judge.merge(branches)
            verdict, detail = _judge(judge) if merged else ("branches conflict", "")
    except GaveUp as error:
        verdict, detail = "PR missing", str(error)
    except _OBSTACLES as error:
        verdict, detail = "not run", str(error)
    return Result(request=request.id, verdict=verdict, detail=detail, sandbox=sandbox)


def _judge(judge: Judge) -> tuple[Verdict, str]:
    suite, hidden, shipped = judge.suite(), judge.acceptance(), judge.shipped_tests()
    detail = f"acceptance {tally(hidden)}; suite {tally(suite)}; as shipped {tally(shipped)}"
    if not hidden.passed:
        return "acceptance failed", detail
    return "delivered" if suite.passed and shipped.passed else "own tests failed", detail
