"""What a batch did and what it leaves to people. Scripts rely on these fields."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from plan_to_pr.core.markdown import code, inline
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.spend import Spend
from plan_to_pr.core.text import count, shorten

# GitHub drops a job summary of more than 1 MiB whole.
_MOST_LINES_A_SECTION = 50
_LONGEST_LINE = 400


class Item(BaseModel):
    plan: str | None
    ticket: str | None = None
    text: str
    url: str | None = None
    next_step: str = ""

    @property
    def subject(self) -> str:
        return " ".join(part for part in (self.plan, self.ticket) if part)


class Summary(BaseModel):
    # The ids of the plans that this batch made; they are also in `awaiting_approval`.
    planned: list[str] = []
    awaiting_approval: list[Item] = []
    opened: list[Item] = []
    followed_up: list[Item] = []
    failed: list[Item] = []
    parked: list[Item] = []
    deferred: list[Item] = []
    stopped: str | None = None
    open_prs: int = 0
    spend: Spend = Spend()

    def sections(self) -> Iterator[tuple[str, list[Item]]]:
        titled = {
            "Awaiting approval": self.awaiting_approval,
            "Opened": self.opened,
            "Followed up": self.followed_up,
            "Failed": self.failed,
            "Parked": self.parked,
            "Left for later": self.deferred,
        }
        return ((f"{title} ({len(items)})", items) for title, items in titled.items() if items)

    def totals(self) -> str:
        return (
            f"{count(len(self.planned), 'plan')} made, {count(len(self.opened), 'PR')} opened, "
            f"{self.open_prs:,} open in all. Cost: {self.spend.describe()}."
        )


def append_job_summary(path: Path, summary: Summary) -> None:
    lines = ["## plan-to-pr batch", "", inline(summary.totals())]
    if summary.stopped:
        lines += ["", f"**Stopped early.** {_as_text(summary.stopped)}"]
    for title, items in summary.sections():
        lines += ["", f"### {title}", "", *map(_bullet, items[:_MOST_LINES_A_SECTION])]
        if len(items) > _MOST_LINES_A_SECTION:
            lines.append(f"- and {len(items) - _MOST_LINES_A_SECTION:,} more, in the job's log")
    with path.open("a", encoding="utf-8", errors="replace") as file:
        file.write("\n" + "\n".join(lines) + "\n")


def _bullet(item: Item) -> str:
    address = item.url if item.url and item.url.startswith(("http://", "https://")) else ""
    words = (_as_text(text) for text in (item.text, address, item.next_step) if text)
    return " ".join(["-", code(item.subject or "batch"), *words])


def _as_text(text: str) -> str:
    return inline(shorten(redact(text), _LONGEST_LINE))
