"""The gates of a whole ticket, and the evidence that they leave for its PR."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from plan_to_pr.core.evidence import Evidence
from plan_to_pr.core.execution import TicketRecord
from plan_to_pr.core.plan import Task, Ticket
from plan_to_pr.core.review import Answer
from plan_to_pr.gates.change import Change, Intent
from plan_to_pr.gates.checked import Blocker, Checked
from plan_to_pr.gates.runner import GateRunner
from plan_to_pr.gates.size import size_of
from plan_to_pr.pipeline.open_plan import OpenPlan
from plan_to_pr.workspace import origin


def needs_gates(ticket: Ticket, record: TicketRecord) -> bool:
    if not record.has_commits or (record.merged and record.has_verdicts):
        return False
    is_current = record.evidence and record.evidence.criteria == ticket.acceptance_criteria
    return bool(record.failure) or not (record.has_verdicts and is_current)


@dataclass(frozen=True)
class TicketGates:
    opened: OpenPlan
    ticket: Ticket
    gates: GateRunner
    # The base branch's commit.
    base: str
    # The record as a restack would leave it, to be judged in place of the stored one.
    trial: TicketRecord | None = None
    # A review comment whose commit is being judged, and is not on the branch yet.
    answering: Answer | None = None

    @property
    def _record(self) -> TicketRecord:
        return self.trial or self.opened.execution.tickets[self.ticket.id]

    @property
    def _head(self) -> str:
        return self._record.head or self._record.base_commit

    def check_head(self) -> Checked:
        """The worktree must hold the head's files."""
        head = self._head
        tree = self.opened.project.repo.tree_id(head)
        return self.check(head, tree, {})

    def check(self, parent: str, tree: str, claims: Mapping[int, Sequence[str]]) -> Checked:
        """`claims` are those of a repair, which replace what was claimed for the same criteria."""
        named: dict[int, list[str]] = {}
        for task in self.ticket.tasks:
            for number, tests in self._record.task(task.id).claimed_tests.items():
                named[number] = list(dict.fromkeys([*named.get(number, []), *tests]))
        for name in self._answered:
            named |= self._record.task(name).claimed_tests
        checked, criteria = Checked(parent, tree), len(self.ticket.acceptance_criteria)
        self._check_other_commits(checked)
        if not checked.blocker:
            self.gates.check_ticket(checked, self._change(tree), criteria, {**named, **claims})
        return checked

    def _check_other_commits(self, checked: Checked) -> None:
        """A later commit can undo what one of them does, but not take a secret out of history."""
        standings = self.gates.keeper.standings
        for commit, change in self._other_commits.items():
            rulings = self.gates.judge("task", change, checked)
            checked.commits[commit] = [ruling.verdict for ruling in rulings]
            for ruling in rulings:
                if ruling.blocks and standings[gate := ruling.verdict.gate].gate.inviolable:
                    summary = f"the {gate} gate failed on commit {commit[:7]}"
                    advice = "Rewrite that commit, then run the same command again."
                    checked.blocker = Blocker(gate, summary, ruling.reason, advice)

    def record(self, checked: Checked) -> None:
        evidence = self.evidence(checked)
        with self.opened.ledger.change_ticket(self.ticket.id) as record:
            record.evidence, record.failure = evidence, None

    def evidence(self, checked: Checked) -> Evidence:
        project = self.opened.project
        limit = project.config.checks.max_review_lines
        return Evidence(
            head=self._head,
            tree=checked.tree,
            criteria=self.ticket.acceptance_criteria,
            verdicts=checked.verdicts,
            proofs=checked.proofs,
            size=size_of(project.repo, self._change(checked.tree), limit),
            sandbox=self._sandbox(),
            commits=checked.commits,
        )

    @property
    def _answered(self) -> dict[str, Answer]:
        """The review comments and repairs of failed checks that have a commit."""
        answers = self._record.review.answers
        return {name: answers[name] for name in answers if self._record.task(name).commit}

    def amendable(self) -> Task | None:
        """The task of the last commit, if that is ours alone, unpushed and not built on."""
        repo, record, head = self.opened.project.repo, self._record, self._head
        pushed = origin.known_tip(repo, record.branch)
        built_on = any(
            other.base_commit == head for other in self.opened.execution.tickets.values()
        )
        if record.merged or built_on or (pushed and repo.is_ancestor(head, pushed)):
            return None
        for task in self.ticket.tasks:
            done = record.task(task.id)
            is_ours = repo.tree_id(head) in (done.checked_tree, done.amended_tree)
            if done.commit == head and is_ours and not done.by_person:
                return task
        return None

    def _sandbox(self) -> str:
        """Empty when no command ran."""
        shell = self.gates.suites[0].shell
        ran = any(suite.commands.listed() for suite in self.gates.suites)
        ran = ran or bool(self.opened.project.repo.commit_hooks())
        return shell.isolation.describe(shell.config.network) if ran else ""

    def _change(self, tree: str) -> Change:
        opened = self.opened
        intent = Intent.of(opened.plan, self.ticket)
        # The plan binds the model, and not a person who adds to the branch.
        theirs = {path for change in self._other_commits.values() for path in change.paths}
        # Whoever can write a comment that is heard could approve a plan that says the same.
        asked = [answer.request for answer in (*self._answered.values(), self.answering) if answer]
        planned, text = {*(intent.planned or ()), *theirs}, "\n".join([intent.description, *asked])
        intent = replace(intent, planned=planned, description=text)
        with opened.ledger.lock:
            siblings = {
                name: (other.base_commit, other.head)
                for name, other in opened.execution.tickets.items()
                if name != self.ticket.id and other.head and other.has_commits and not other.merged
            }
        return Change.between(opened.project.repo, self._start, tree, intent, siblings)

    @cached_property
    def _start(self) -> str:
        """Where the PR's diff starts: later than the branch did, if the base was merged into it."""
        repo, record = self.opened.project.repo, self._record
        if record.merged or self.base == record.base_commit:
            return record.base_commit
        fork = repo.merge_base(self.base, self._head)
        return fork if fork and repo.is_ancestor(record.base_commit, fork) else record.base_commit

    @cached_property
    def _other_commits(self) -> dict[str, Change]:
        """Those that were not made from a tree that a task's gates passed."""
        repo, records = self.opened.project.repo, self.opened.execution.tickets
        # A parent's commits stay in the history of a child that merges in their squash.
        parents = (records.get(ticket.id) for ticket in self.opened.plan.ancestors(self.ticket))
        seen = {tree for r in (self._record, *parents) if r for tree in r.checked_trees()}
        span = f"{self._start}..{self._head}"
        listed = repo.git.run("log", "--no-merges", "--reverse", "--format=%H %T %P", span, "--")
        commits = (line.split() for line in listed.split("\n"))
        return {
            ids[0]: Change.between(repo, ids[2], ids[0])
            for ids in commits
            if ids[2:] and ids[1] not in seen
        }
