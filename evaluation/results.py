"""What became of each request, as JSON and as a Markdown table."""

from collections import Counter
from typing import Literal, get_args

from pydantic import BaseModel, Field

from plan_to_pr.core.spend import Spend
from plan_to_pr.core.text import one_line

Verdict = Literal[
    "delivered",
    "acceptance failed",
    "own tests failed",
    "branches conflict",
    "PR missing",
    "not run",
]


class Effort(BaseModel):
    tickets: int = 0
    repairs: int = 0
    retries: int = 0
    spend: Spend = Field(default_factory=Spend)


class Result(Effort):
    request: str
    verdict: Verdict
    detail: str
    sandbox: str = ""


class Summary(Effort):
    verdicts: dict[str, int]
    run: int
    # Of those that were run.
    delivered_share: float | None
    requests: list[Result]


def summarise(results: list[Result]) -> Summary:
    counts = Counter(result.verdict for result in results)
    run = len(results) - counts["not run"]
    return Summary(
        verdicts={verdict: counts[verdict] for verdict in get_args(Verdict)},
        run=run,
        delivered_share=counts["delivered"] / run if run else None,
        tickets=sum(result.tickets for result in results),
        repairs=sum(result.repairs for result in results),
        retries=sum(result.retries for result in results),
        spend=_total([result.spend for result in results]),
        requests=results,
    )


def _total(parts: list[Spend]) -> Spend:
    return Spend(
        calls=sum(part.calls for part in parts),
        unpriced_calls=sum(part.unpriced_calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        tokens_estimated=any(part.tokens_estimated for part in parts),
        usd=round(sum(part.usd for part in parts), 8),
        usd_estimated=any(part.usd_estimated for part in parts),
        models=sorted({model for part in parts for model in part.models}),
    )


def as_markdown(summary: Summary) -> str:
    counts, results = summary.verdicts, summary.requests
    share = f" ({summary.delivered_share:.0%})" if summary.run else ""
    delivered = f"{counts['delivered']} of {summary.run}"
    sandboxes = sorted({result.sandbox for result in results} - {""})
    lines = [
        f"Delivered: {delivered} that were run{share}. "
        f"PRs opened but acceptance failed: {counts['acceptance failed']}. "
        f"Not run: {counts['not run']}.",
        "",
        f"Model: {', '.join(summary.spend.models) or 'none answered'}."
        + "".join(f" Judged {sandbox}." for sandbox in sandboxes),
        "",
        "| Request | Verdict | Tickets | Repairs | Retries | Calls | Tokens in / out | Cost |",
        "|---|---|--:|--:|--:|--:|---|---|",
        *(_row(result.request, result.verdict, result) for result in results),
        _row("**All**", f"{delivered} delivered", summary),
        "",
        *(
            f"- {result.request}, {result.verdict}. {one_line(result.detail)}"
            for result in results
            if result.verdict != "delivered"
        ),
    ]
    return "\n".join(lines).strip() + "\n"


def _row(name: str, verdict: str, effort: Effort) -> str:
    spend = effort.spend
    label = "estimated" if spend.tokens_estimated else "exact"
    tokens = f"{spend.input_tokens:,} / {spend.output_tokens:,} ({label})"
    used = (tokens, spend.cost()) if spend.calls else ("-", "-")
    cells = (name, verdict, effort.tickets, effort.repairs, effort.retries, spend.calls, *used)
    return f"| {' | '.join(map(str, cells))} |"
