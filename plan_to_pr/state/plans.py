"""All the plans of a checkout: listing, picking, locking and making room for them."""

import difflib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from filelock import FileLock, Timeout

from plan_to_pr.core.contention import PlanBusy
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.text import slugify
from plan_to_pr.state.folder import PENDING, PLAN, PLAN_PAGE, PlanFolder
from plan_to_pr.state.plan_branch import BRANCH_ROOT, PlanBranch, branch_prefix
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.repository import Repository

PLANS_FOLDER = f"{HOME_FOLDER}/plans"
PLAN_BRANCH = re.compile(rf"{BRANCH_ROOT}([a-z0-9][a-z0-9-]*)/plan")
_MOST_NAMED = 10


class Plans:
    def __init__(self, repo: Repository, shared: bool = False) -> None:
        self.repo = repo
        # Whether other clones may have pushed plans to origin.
        self.shared = shared
        self.path = repo.root / PLANS_FOLDER

    def folders(self) -> list[PlanFolder]:
        """Also those of a `plan` that never finished."""
        return [PlanFolder(path) for path in sorted(self.path.glob("*")) if path.is_dir()]

    def newest_first(self) -> list[PlanFolder]:
        made = (f for f in self.folders() if f.has(PLAN) or (f.path / PLAN_PAGE).exists())
        return sorted(made, key=self._created_at, reverse=True)

    def pick(self, plan_id: str | None) -> PlanFolder:
        """A plan whose folder is gone still counts while its branch is here or on origin."""
        if plan_id is None and (here := self.newest_first()):
            if made := [f for f in here if not PlanBranch(self.repo, f).came_from_origin]:
                return made[0]
            raise UsageError(
                "No plan was made in this clone, so there is no default one.",
                f"Name one, as with --plan {here[0].id}. `plan-to-pr status` lists them.",
            )
        known = {folder.id for folder in self.folders() if folder.has(PLAN)} | self._on_branches()
        wanted = (plan_id or "").strip().lower()
        if wanted in known or self._fetch(wanted):
            return PlanFolder(self.path / wanted)
        if plan_id is None or not known:
            raise UsageError(*self.why_none())
        nearest = difflib.get_close_matches(plan_id, sorted(known), 1, 0)[0]
        raise UsageError(
            f"There is no plan {plan_id}. Did you mean {nearest}?",
            "Run `plan-to-pr status` to list the plans.",
        )

    def why_none(self) -> tuple[str, str]:
        """What to say when the folder holds no plan, and the next step."""
        if not (ids := sorted(self._on_branches())):
            return "There is no plan here yet.", 'Run `plan-to-pr plan "REQUEST"`.'
        more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
        return (
            f"{PLANS_FOLDER} holds no plan, but there are plan branches: "
            f"{', '.join(ids[:_MOST_NAMED])}{more}.",
            f"Run `plan-to-pr restore --plan {ids[0]}`.",
        )

    def is_only_on_origin(self, folder: PlanFolder) -> bool:
        return not folder.has(PLAN) and not self.repo.tip(PlanBranch(self.repo, folder).name)

    def unfinished(self, content: str) -> PlanFolder | None:
        """Where an earlier `plan` for the same request stopped."""
        for folder in self.folders():
            with suppress(UsageError):
                if (pending := folder.load(PENDING)) and pending.content == content:
                    return folder
        return None

    def require_room(self) -> None:
        """Git cannot have a branch and also branches under its name."""
        name = BRANCH_ROOT.rstrip("/")
        if self.repo.tip(name):
            raise UsageError(
                f"Your branch {name} is in the way of the {BRANCH_ROOT}... branches.",
                f"Rename it, as with `git branch -m {name} add-{name}`.",
            )

    def new_folder(self, request: str) -> PlanFolder:
        slug = slugify(request, 24, "plan")
        # A kill during the first write leaves a folder with nothing in it.
        unused = (path for path in self.path.glob(f"{slug}-????/") if not any(path.glob("[!.]*")))
        while True:
            path = next(unused, None) or self.path / f"{slug}-{secrets.token_hex(2)}"
            if not any(path.glob("[!.]*")) and not self.repo.tips(branch_prefix(path.name)):
                return PlanFolder(path)

    def ignore_self(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        marker = self.path / ".gitignore"
        # Not through a temporary file, which a kill would leave for `git status` to show.
        if not marker.is_file() or marker.read_bytes() != b"*\n":
            try:
                marker.write_bytes(b"*\n")
            except OSError as error:
                # On a full disk, an empty one would show as well.
                with suppress(OSError):
                    marker.unlink()
                error.filename = str(marker)
                raise

    @contextmanager
    def locked(self, plan_id: str) -> Iterator[None]:
        """The operating system frees the lock when its holder dies."""
        lock = FileLock(self.repo.lock_path(f"plan-{plan_id}"))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise PlanBusy(
                f"Another run is working on plan {plan_id}.",
                "Wait for it to end; `plan-to-pr status` shows how far it is.",
            ) from None
        try:
            yield
        finally:
            lock.release()

    def _on_branches(self) -> set[str]:
        places = ("refs/heads/", "refs/remotes/origin/")
        names = (name for under in places for name in self.repo.tips(BRANCH_ROOT, under))
        return {match[1] for match in map(PLAN_BRANCH.fullmatch, names) if match}

    def _fetch(self, plan_id: str) -> bool:
        name = f"{branch_prefix(plan_id)}plan"
        if not (self.shared and self.repo.origin and PLAN_BRANCH.fullmatch(name)):
            return False
        return origin.fetch_branch(self.repo, name) is not None

    def _created_at(self, folder: PlanFolder) -> datetime:
        """A damaged plan keeps its place, so that a command never slides on to an older one."""
        with suppress(UsageError):
            return folder.plan().created_at
        with suppress(UsageError, ValueError):
            if saved := PlanBranch(self.repo, folder).saved(PLAN.name):
                return PLAN.parse(saved).created_at
        return datetime.fromtimestamp(folder.path.stat().st_mtime, UTC)


def refuse_tracked_state(tracked: list[str]) -> None:
    """A cloned repository must not be able to bring its own approval."""
    for path in tracked:
        if re.fullmatch(rf"{re.escape(HOME_FOLDER)}(/plans(/(?!\.gitignore$).*)?)?", path.lower()):
            raise UsageError(
                f"{path} is tracked by git. Plans and approvals must not come with a checkout.",
                f"Run `git rm -r --cached {'/'.join(path.split('/')[:2])}` and commit that.",
            )
