"""A lease on origin keeps two clones off one plan, as the lock does two runs in one clone."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from filelock import FileLock, Timeout
from pydantic import AwareDatetime, BaseModel, ValidationError

from plan_to_pr.core.batch_config import LeaseConfig
from plan_to_pr.core.contention import Overtaken, PlanBusy
from plan_to_pr.core.errors import PlanToPrError, TryLater
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.oversight import Oversight
from plan_to_pr.core.process import cleaning_up
from plan_to_pr.core.spend import CallRecord
from plan_to_pr.core.text import one_line, shorten
from plan_to_pr.workspace.remote_refs import RemoteRef
from plan_to_pr.workspace.repository import Repository


class _Terms(BaseModel):
    version: int = 1
    # Unique to one run.
    run: str
    holder: str
    expires_at: AwareDatetime


class Lease:
    """Safe to share between threads."""

    def __init__(self, repo: Repository, plan_id: str, config: LeaseConfig) -> None:
        self._ref = RemoteRef(repo, plan_id, "lease", config.as_branch)
        self._length = timedelta(seconds=config.seconds)
        self._terms = _Terms(run=secrets.token_hex(8), holder=repo.identity(), expires_at=_now())
        self._commit: str | None = None
        self._offered = self._lost = False
        self._lock = threading.Lock()
        self._ended = threading.Event()

    def take(self) -> None:
        """For the holder of this clone's lock, who knows that its earlier runs are dead."""
        earlier = self._ref.repo.lock_path(f"lease-{self._ref.plan_id}").with_suffix(".runs")
        dead = earlier.read_bytes().split() if earlier.exists() else []
        tip, terms = self._current()
        if terms and terms.expires_at > _now() and terms.run.encode() not in dead:
            raise self._busy(terms)
        # The holder's name too, in case this run is killed before it has replaced that lease.
        ours = [terms.run.encode()] if terms and terms.run.encode() in dead else []
        write_atomically(earlier, b"\n".join([*ours, self._terms.run.encode()]))
        if not self._extend(tip):
            raise self._busy(None)

    def renew(self) -> None:
        """Raises unless the plan is still this run's."""
        with self._lock:
            try:
                self._lost = self._lost or not (self._extend(self._commit) or self._find_again())
            except TryLater:
                if not self._has_plenty_left():
                    raise
        self._require_not_lost()

    def confirm(self) -> None:
        """Asks origin. While plenty of time is left, a look serves as well as a renewal."""
        with self._lock:
            is_ours = not self._lost and self._has_plenty_left()
            with suppress(TryLater):
                is_ours = is_ours and self._ref.tip() == self._commit
            if is_ours and self._has_plenty_left():
                return
        self.renew()

    def require_held(self) -> None:
        """Asks origin only when the renewals have fallen behind, as after a suspend."""
        if self._terms.expires_at <= _now():
            self.renew()
        self._require_not_lost()

    def keep_renewing(self) -> None:
        while not self._lost and not self._ended.wait(self._length.total_seconds() / 3):
            # The next outside write meets the same error, and reports it.
            with suppress(PlanToPrError):
                self.renew()

    def release(self) -> None:
        """A lease that cannot be given back runs out."""
        self._ended.set()
        with self._lock, cleaning_up(), suppress(PlanToPrError):
            was_lost, self._lost = self._lost, True
            if was_lost or not self._offered or (self._commit and self._give_back(self._commit)):
                return
            # Ctrl-C can fall between a push and its answer.
            tip, terms = self._current()
            if tip and terms and terms.run == self._terms.run:
                self._give_back(tip)

    def _has_plenty_left(self) -> bool:
        """Nobody may take a lease that has this long to run, so origin may even be down."""
        return self._terms.expires_at - _now() >= self._length / 2

    def _give_back(self, commit: str) -> bool:
        try:
            return self._ref.swap(None, commit)
        except TryLater:
            raise
        except PlanToPrError:
            # Origin forbids deletions.
            return self._extend(commit, timedelta(days=-1))

    def _extend(self, old: str | None, length: timedelta | None = None) -> bool:
        terms = self._terms.model_copy(update={"expires_at": _now() + (length or self._length)})
        commit = self._ref.store(terms.model_dump_json(), old)
        self._offered = True
        if not self._ref.swap(commit, old):
            return False
        self._terms, self._commit = terms, commit
        return True

    def _find_again(self) -> bool:
        """A renewal that seemed to fail may have landed."""
        tip, terms = self._current()
        return terms is not None and terms.run == self._terms.run and self._extend(tip)

    def _current(self) -> tuple[str | None, _Terms | None]:
        tip, text = self._ref.read()
        try:
            return tip, _Terms.model_validate_json(text)
        except ValidationError:
            return tip, None

    def _require_not_lost(self) -> None:
        if self._lost:
            raise Overtaken(
                f"The lease on plan {self._ref.plan_id} was lost, so this run writes no more.",
                "Leave the plan to the runner that took it, or run `plan-to-pr batch` later.",
            )

    def _busy(self, terms: _Terms | None) -> PlanBusy:
        details = ""
        if terms:
            until = f"{terms.expires_at:%H:%M:%S %Z on %d %b %Y}"
            details = f": {shorten(one_line(terms.holder), 80)}, until {until} unless renewed"
        return PlanBusy(
            f"Another runner holds the lease on plan {self._ref.plan_id}{details}.",
            "Try again later. If that runner is dead and you cannot wait, "
            f"run `git push origin --delete {self._ref.name}`.",
        )


@dataclass(frozen=True)
class UnderLease:
    """An overseer that also says no once the lease is lost."""

    inner: Oversight
    lease: Lease

    def check(self, action: str) -> None:
        self.inner.check(action)
        if action == "model call":
            self.lease.require_held()
        else:
            self.lease.confirm()

    def note(self, call: CallRecord) -> None:
        self.inner.note(call)

    def report(self, call: CallRecord) -> None:
        self.inner.report(call)

    def name_plan(self, plan_id: str) -> None:
        self.inner.name_plan(plan_id)


@contextmanager
def held_lease(repo: Repository, plan_id: str, config: LeaseConfig) -> Iterator[Lease]:
    lease, lock = Lease(repo, plan_id, config), FileLock(repo.lock_path(f"lease-{plan_id}"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise PlanBusy(
            f"Another run is working on plan {plan_id}.", "Wait for it to end."
        ) from None
    try:
        lease.take()
        threading.Thread(target=lease.keep_renewing, daemon=True).start()
        yield lease
    finally:
        lease.release()
        lock.release()


def _now() -> datetime:
    return datetime.now(UTC)
