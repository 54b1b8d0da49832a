"""A task's uncommitted work. Each reply is judged before a byte of it is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from plan_to_pr.context.packing import Shown
from plan_to_pr.core.edits import CodeReply
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.gates_config import Posture
from plan_to_pr.core.plan import Task
from plan_to_pr.core.records import Verdict
from plan_to_pr.gates.builtin.lost_code import Rewrite, find_lost_code
from plan_to_pr.gates.keeper import Gatekeeper
from plan_to_pr.pipeline.plan_check import as_list
from plan_to_pr.workspace.changes import FileChange, resolve_edits
from plan_to_pr.workspace.textfile import TextFile
from plan_to_pr.workspace.worktree import Worktree


@dataclass
class Draft:
    """One task's work so far. It grows with each accepted reply."""

    task: Task
    worktree: Worktree
    parent: str
    ticket_start: str
    keeper: Gatekeeper | Posture
    tree: str
    # Files that the next prompt must show, besides those that the task names.
    wanted: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    claimed_tests: dict[int, list[str]] = field(default_factory=dict)
    lost: list[str] = field(default_factory=list)
    # Each renamed file's path in the parent commit.
    origins: dict[str, str] = field(default_factory=dict)

    @property
    def posture(self) -> Posture:
        return self.keeper if isinstance(self.keeper, str) else self.keeper.posture("lost-code")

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
        lost = self._lost_code(changes, origins, reply.drops) if self.posture != "off" else []
        if lost and self.posture == "block":
            raise UnusableReply(
                f"The reply would destroy code:\n{as_list(lost)}\nKeep it, best by using EDIT. "
                "If the task needs it gone, say so with <<<DROPS name>>>."
            )
        self._require_seen(changes, shown)
        self.worktree.write(changes)
        paths = [change.path for change in changes]
        self.tree = self.worktree.snapshot(self.tree, paths)
        self.wanted += [change.path for change in changes if change.content is not None]
        self.origins = origins
        self.lost += lost
        self.dropped += reply.drops
        self.claimed_tests |= reply.proves

    def lost_code_verdict(self) -> Verdict:
        if self.posture == "off":
            return Verdict(
                gate="lost-code", result="uncertain", detail="turned off in gates.posture"
            )
        detail = "; ".join(self.lost)
        return Verdict(gate="lost-code", result="fail" if self.lost else "pass", detail=detail)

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

    def _lost_code(
        self, changes: list[FileChange], origins: Mapping[str, str], drops: list[str]
    ) -> list[str]:
        # A renamed file is judged under its new path, against what it held under the old.
        pairs = [(c, c.path) for c in changes if c.path not in origins.values()]
        pairs += [(c, origins[c.path]) for c in changes if c.path in origins]
        rewrites = [
            Rewrite(
                change.path,
                self._text(self.parent, origin),
                None if change.content is None else TextFile.decode(change.content).text,
                change.rewritten,
                self._text(self.ticket_start, origin) if change.rewritten else "",
            )
            for change, origin in pairs
            if origin != change.path
            or change.path not in origins
            or self._text(self.parent, origin)
        ]
        excused = {*self.task.delete, *self.dropped, *drops}
        text = f"{self.task.title}\n{self.task.description}"
        return [finding.message for finding in find_lost_code(rewrites, text, excused)]

    def _text(self, commit: str, path: str) -> str:
        repo = self.worktree.repo
        return TextFile.decode(repo.read(commit, path)).text if path in repo.tree(commit) else ""
