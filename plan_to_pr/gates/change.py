"""A change as the gates see it: the files before and after, and what was asked for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from plan_to_pr.core.gates_config import DocsRule
from plan_to_pr.core.plan import PlanContent, Task, Ticket
from plan_to_pr.gates.files import EditedFiles, Files, TreeFiles
from plan_to_pr.workspace.repository import Repository


@dataclass(frozen=True)
class Intent:
    """What the approved plan says. For a person's own diff, most of it is empty."""

    title: str = ""
    description: str = ""
    # Every file that the plan lists. None where there is no plan.
    planned: Collection[str] | None = None
    deletes: Collection[str] = ()
    # What a reply says that it removes on purpose. Nobody has approved that.
    dropped: Collection[str] = ()
    # Files that the tasks of other tickets import.
    awaited: Collection[str] = ()
    ticket: str = ""
    task: str = ""

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.description}"

    @classmethod
    def of(cls, plan: PlanContent, ticket: Ticket, task: Task | None = None) -> "Intent":
        """Of one task, or of the whole ticket."""
        tasks, head = [task] if task else ticket.tasks, task or ticket
        parts = [] if task else [f"{t.title}\n{t.description}" for t in tasks]
        return cls(
            title=head.title,
            description="\n".join([head.description, *parts]),
            planned={path for _, other in plan.tasks() for path in other.written},
            deletes={path for own in tasks for path in own.delete},
            awaited={p for owner, t in plan.tasks() if owner.id != ticket.id for p in t.uses},
            ticket=ticket.id,
            task=task.id if task else "",
        )


@dataclass(frozen=True)
class Change:
    before: Files
    after: Files
    # Those that differ.
    paths: Sequence[str]
    intent: Intent = field(default_factory=Intent)
    # What each of the plan's other branches changes, by the branch's name.
    siblings: Mapping[str, "Change"] = field(default_factory=dict)
    docs_rules: Sequence[DocsRule] = ()
    # Files that a reply sent whole, each with its text from before the ticket's first task.
    sent_whole: Mapping[str, str] = field(default_factory=dict)
    # A coding agent's shell command.
    command: str = ""
    # Git's names for the two sides, where they have any.
    base: str = ""
    head: str = ""

    @classmethod
    def between(
        cls,
        repo: Repository,
        base: str,
        head: str,
        intent: Intent | None = None,
        siblings: Mapping[str, tuple[str, str]] | None = None,
    ) -> "Change":
        """Full ids of commits or trees. `siblings` gives other branches' own base and head."""
        paths = repo.changed_paths(base, head)
        others = {name: cls.between(repo, *ends) for name, ends in (siblings or {}).items()}
        sides = TreeFiles(repo, base), TreeFiles(repo, head)
        return cls(*sides, paths, intent or Intent(), others, base=base, head=head)

    @classmethod
    def editing(
        cls, before: Files, edits: Mapping[str, str | None], intent: Intent | None = None
    ) -> "Change":
        return cls(before, EditedFiles(edits, before), sorted(edits), intent or Intent())

    @property
    def written(self) -> list[str]:
        return [path for path in self.paths if path in self.after.paths]
