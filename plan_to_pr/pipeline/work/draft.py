"""A task's uncommitted work. Each reply is judged before a byte of it is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from plan_to_pr.context.packing import Shown
from plan_to_pr.core.edits import CodeReply
from plan_to_pr.core.errors import UnusableReply, WorkFailed
from plan_to_pr.core.evidence import Verdict
from plan_to_pr.core.plan import Task
from plan_to_pr.gates.change import Change, Intent
from plan_to_pr.gates.files import EditedFiles
from plan_to_pr.gates.keeper import Gatekeeper, Ruling
from plan_to_pr.gates.own import launcher_in
from plan_to_pr.pipeline.plans.plan_check import as_list
from plan_to_pr.workspace.changes import FileChange, resolve_edits
from plan_to_pr.workspace.textfile import TextFile
from plan_to_pr.workspace.worktree import Worktree

_REFUSALS = {
    "lost-code": "The reply would destroy code:\n{}\nKeep it, best by using EDIT. "
    "If the task needs it gone, say so with <<<DROPS name>>>.",
    "secrets": "The reply would commit a credential:\n{}",
}


@dataclass
class Draft:
    """One task's work so far. It grows with each accepted reply."""

    task: Task
    worktree: Worktree
    parent: str
    ticket_start: str
    keeper: Gatekeeper
    tree: str
    # Files that the next prompt must show, besides those that the task names.
    wanted: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    claimed_tests: dict[int, list[str]] = field(default_factory=dict)
    # What lost-code said of each accepted reply.
    verdicts: list[Verdict] = field(default_factory=list)
    # Each renamed file's path in the parent commit.
    origins: dict[str, str] = field(default_factory=dict)

    def apply(self, reply: CodeReply, shown: Mapping[str, Shown]) -> None:
        """Raises `UnusableReply` with nothing written."""
        # If it is refused, the model gets to see the real text of what it tried to change.
        tree = self.worktree.repo.tree(self.tree)
        self.wanted += [edit.path for edit in reply.edits if edit.path in tree]
        changes = resolve_edits(self.worktree.path, reply.edits)
        if not changes:
            raise UnusableReply(
                "The reply changes nothing: every file would stay as it is. Make the change, or "
                "answer <<<NO-CHANGE>>> with the reason."
            )
        self._require_committable(changes)
        origins = self.origins | {
            change.path: self.origins.get(change.origin, change.origin)
            for change in changes
            if change.renamed_from and change.content is not None
        }
        rulings = self._judge(self._as_change(changes, origins, reply.drops))
        self._require_seen(changes, shown)
        self.worktree.write(changes)
        paths = [change.path for change in changes]
        self.tree = self.worktree.snapshot(self.tree, paths)
        self.wanted += [change.path for change in changes if change.content is not None]
        self.origins = origins
        self.verdicts += [r.verdict for r in rulings if r.verdict.gate == "lost-code"]
        self.dropped += reply.drops
        self.claimed_tests |= reply.proves

    def lost_code_verdict(self) -> Verdict:
        """A later reply that loses nothing does not bring back what an earlier one lost."""
        unrun = Verdict(gate="lost-code", result="uncertain", detail="no reply was judged")
        worst = [v for v in self.verdicts if v.result != "pass"] or self.verdicts or [unrun]
        details = dict.fromkeys(verdict.detail for verdict in worst)
        return worst[0].model_copy(update={"detail": "; ".join(details)})

    def _judge(self, change: Change) -> list[Ruling]:
        rulings = self.keeper.judge("reply", change, launcher_in(self.worktree.path))
        for ruling in rulings:
            if ruling.blocks and ruling.next_step:
                raise WorkFailed(
                    f"{ruling.verdict.gate} is broken: {ruling.reason}", ruling.next_step
                )
            if ruling.blocks:
                findings = as_list(ruling.reason.split("\n"))
                raise UnusableReply(_REFUSALS[ruling.verdict.gate].format(findings))
        return rulings

    def _require_committable(self, changes: list[FileChange]) -> None:
        entries = self.worktree.repo.tree(self.tree)
        new = [change.path for change in changes if change.path not in entries]
        submodules = tuple(f"{path}/" for path, e in entries.items() if e.mode == "160000")
        deleted = {change.path for change in changes if change.content is None}
        spellings = {path.casefold(): path for path in entries if path not in deleted}
        for path in new:
            if (twin := spellings.setdefault(path.casefold(), path)) != path:
                raise UnusableReply(
                    f"{path} differs from {twin} only in letter case, and many systems cannot "
                    "hold both."
                )
            if path.startswith(submodules):
                raise UnusableReply(f"{path} is inside a submodule, which cannot be changed here.")
        if ignored := self.worktree.ignored(new) if new else []:
            raise UnusableReply(f"{ignored[0]} is ignored by git, so it cannot be committed.")

    def _require_seen(self, changes: list[FileChange], shown: Mapping[str, Shown]) -> None:
        for change in changes:
            seen = shown.get(change.origin)
            existed = change.before or change.renamed_from
            if change.rewritten and existed and not (seen and seen.whole):
                raise UnusableReply(
                    f"{change.origin} exists, and you were not shown all of it, so FILE would "
                    "overwrite it blind. Change it with EDIT."
                )

    def _as_change(
        self, changes: list[FileChange], origins: Mapping[str, str], drops: list[str]
    ) -> Change:
        # A renamed file is judged under its new path, against what it held under the old.
        pairs = [(c, c.path) for c in changes if c.path not in origins.values()]
        pairs += [(c, origins[c.path]) for c in changes if c.path in origins]
        judged: dict[str, tuple[FileChange, str]] = {}
        for change, origin in pairs:
            # A rename onto a deleted file answers for both.
            if origin != change.path or origin not in origins or self._text(self.parent, origin):
                judged[origin if change.path in judged else change.path] = change, origin
        before = EditedFiles({p: self._text(self.parent, at) for p, (_, at) in judged.items()})
        edits = {
            path: None if c.content is None else TextFile.decode(c.content).text
            for path, (c, _) in judged.items()
        }
        start = self.ticket_start
        whole = {p: self._text(start, at) for p, (c, at) in judged.items() if c.rewritten}
        task, dropped = self.task, [*self.dropped, *drops]
        intent = Intent(task.title, task.description, None, task.delete, dropped, task=task.id)
        return replace(Change.editing(before, edits, intent), sent_whole=whole)

    def _text(self, commit: str, path: str) -> str:
        repo = self.worktree.repo
        return TextFile.decode(repo.read(commit, path)).text if path in repo.tree(commit) else ""
