"""Small records that clones share as refs on origin, each changed by compare-and-swap."""

import os
from dataclasses import dataclass
from functools import cached_property

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.push_rule import require_own_branch
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.repository import Repository


@dataclass(frozen=True)
class RemoteRef:
    repo: Repository
    plan_id: str
    kind: str
    # Outside refs/heads/ a ref starts no CI, meets no branch rule and is in nobody's clone.
    as_branch: bool
    timeout: float = 60

    @property
    def name(self) -> str:
        return f"refs/{'heads/' if self.as_branch else ''}plan-to-pr/{self.plan_id}/{self.kind}"

    def tip(self) -> str | None:
        return self.listed().get(self.name)

    def listed(self) -> dict[str, str]:
        """Origin's refs whose names begin with this one's."""
        found = origin.talk(self.repo, "ls-remote", "origin", f"{self.name}*", timeout=self.timeout)
        if found.code:
            raise origin.explained(self.repo, "read", found.stderr)
        return {name: commit for commit, name in map(str.split, found.text.splitlines())}

    def read(self) -> tuple[str | None, str]:
        """Its commit and text, as origin has them now."""
        tip = self.tip()
        while tip:
            if (text := self._text(tip)) is not None:
                return tip, text
            fetch = (*origin.FETCH, "--refmap=", "origin", self.name)
            fetched = origin.talk(self.repo, *fetch, timeout=self.timeout)
            if (text := self._text(tip)) is not None:
                return tip, text
            # Its holder may have renewed or deleted it in between.
            seen, tip = tip, self.tip()
            if tip == seen:
                raise origin.explained(self.repo, "fetch from", fetched.stderr)
        return None, ""

    def store(self, text: str, old: str | None) -> str:
        """A commit for `swap`. It descends from `old`, for remotes that take only fast-forwards."""
        subject = f"Record the {self.kind} of {self.plan_id} [skip ci]"
        message = f"{subject}\n\n{text}\n"
        if self.as_branch:
            return self.repo.store_commit(self._empty_tree, [old] if old else [], message)
        # Unsigned: no branch rule applies, and a hardware key would want a touch for each.
        parents = ("-p", old) if old else ()
        return self.repo.git.run("commit-tree", *parents, self._empty_tree, stdin=message.encode())

    def swap(self, new: str | None, old: str | None) -> bool:
        """False when origin's ref was not at `old`. None stands for no ref."""
        require_own_branch(self.name, self.plan_id)
        pushed = origin.talk(
            self.repo,
            *("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"),
            f"--force-with-lease={self.name}:{old or ''}",
            *("origin", f"{new or ''}:{self.name}"),
            timeout=self.timeout,
        )
        if pushed.code == 0:
            return True
        # Hosts word a lost race as they like, and an answer can be lost, so the ref decides.
        now = self.tip()
        if now != old or "(stale info)" in pushed.text:
            return now == new
        output = f"{pushed.stderr}\n{pushed.text}".strip()
        if old is None and "cannot lock ref" in output:
            return False
        error = origin.explained(self.repo, "push to", output)
        if "[remote rejected]" in output and not self.as_branch:
            raise UsageError(
                error.message,
                f"{error.next_step} If origin takes only branches, set lease.as_branch = true.",
            )
        raise error

    @cached_property
    def _empty_tree(self) -> str:
        return self.repo.store_tree({})

    def _text(self, commit: str) -> str | None:
        found = self.repo.look_up(commit)
        return os.fsdecode(found.content).strip().rpartition("\n")[2] if found else None
