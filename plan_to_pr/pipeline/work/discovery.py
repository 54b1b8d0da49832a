"""At most one call a ticket: which files its tasks should be shown."""

from plan_to_pr.context.packing import pack_listing
from plan_to_pr.context.ranking import rank
from plan_to_pr.context.snapshot import Sibling, Snapshot
from plan_to_pr.core.errors import UnusableReply, WorkFailed
from plan_to_pr.core.plan import Discovery, Ticket
from plan_to_pr.llm.conversation import Conversation
from plan_to_pr.llm.json_reply import parse_json_reply
from plan_to_pr.llm.prompts import Refusal
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.pipeline.prompter import Prompter

_MOST_FILES = 12
_MOST_SIBLING_FILES = 60


def sibling_files(opened: OpenPlan, ticket: Ticket, head: str) -> dict[str, Sibling]:
    """What finished tickets have made that this branch lacks."""
    repo = opened.project.repo
    found: dict[str, Sibling] = {}
    for other in opened.plan.tickets:
        record = opened.execution.tickets.get(other.id)
        if other is ticket or not (record and record.head) or opened.execution.unfinished(other):
            continue
        if not record.merged:
            made = Snapshot(repo, record.head).paths()
            new = set(repo.changed_paths(record.base_commit, record.head)) - repo.tree(head).keys()
            found |= {path: Sibling(other.id, record.head) for path in made if path in new}
    return dict(list(found.items())[:_MOST_SIBLING_FILES])


def discover(opened: OpenPlan, prompter: Prompter, ticket: Ticket, snapshot: Snapshot) -> None:
    progress = opened.project.progress
    done = opened.execution.tickets[ticket.id].discovered_for == ticket.fingerprint()
    # From named files the index finds the rest: their tests, fixtures and neighbours.
    if done or ticket.names_its_files:
        return
    values = {
        "plan": opened.plan,
        "request": opened.plan.request,
        "ticket": ticket,
        "siblings": snapshot.siblings,
    }

    def write_prompt(refusal: Refusal | None) -> str:
        room = prompter.room("discover.md", refusal=refusal, **values)
        about = "\n".join([ticket.title, ticket.description, *(t.title for t in ticket.tasks)])
        best = [file.path for file in rank(snapshot.index, about)]
        listing = pack_listing(snapshot.paths(), best, room)
        return prompter.render("discover.md", refusal=refusal, listing=listing, **values)

    progress.step(ticket.id, "choosing files")
    conversation = Conversation(prompter.caller, progress, ticket.fingerprint(), ticket=ticket.id)
    try:
        found = conversation.ask(
            "discover", write_prompt, lambda r: parse_json_reply(r, Discovery), Discovery, tries=1
        )
    except WorkFailed as error:
        progress.step(ticket.id, "no usable choice of files, so the plan's lists serve")
        if not isinstance(error, UnusableReply):
            return
        found = Discovery()
    real = {*snapshot.paths(), *snapshot.siblings}
    with opened.ledger.change_ticket(ticket.id) as record:
        record.discovered_for = ticket.fingerprint()
        record.discovery = Discovery(
            **{kind: [p for p in paths if p in real][:_MOST_FILES] for kind, paths in found}
        )
