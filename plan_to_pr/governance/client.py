"""One governed run: ask before acting, report each call, and outlast an outage."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import Literal, Self

from plan_to_pr.core.errors import PlanToPrError, Refused, TryLater
from plan_to_pr.core.governance_config import TOKEN_VARIABLE
from plan_to_pr.core.spend import CallKey, CallRecord
from plan_to_pr.core.text import digest
from plan_to_pr.governance.courier import Courier, denial_of
from plan_to_pr.governance.outbox import Outbox, Unsent
from plan_to_pr.governance.outcomes import exit_code_of, outcome_of
from plan_to_pr.governance.protocol import (
    Allowed,
    CallReport,
    Registered,
    Registration,
    RunEnd,
    RunRequest,
)
from plan_to_pr.governance.transport import (
    TIMEOUT_SECONDS,
    NotAccepted,
    Outage,
    Refusal,
    Transport,
)

# After a failed try, wait this many times as long as it took. A dead port is then tried at
# every step, and a server that hangs costs a thirtieth of the run's time at most.
_PATIENCE = 30


class GovernedRun:
    """Use it in a `with` block around the whole command. Safe to share between threads."""

    def __init__(
        self,
        url: str,
        token: str | None,
        *,
        command: str,
        warn: Callable[[str], None],
        repo: str = "",
        plan: str = "",
        on_outage: Literal["warn", "stop"] = "warn",
        timeout_seconds: float = TIMEOUT_SECONDS,
        outbox: Path | None = None,
    ) -> None:
        self._url, token = url.rstrip("/"), (token or "").strip()
        self._transport = Transport(self._url, token, timeout_seconds)
        self._courier = Courier(self._transport, Outbox(self._url, outbox), self._warn_once)
        self._warn, self._on_outage, self._timeout = warn, on_outage, timeout_seconds
        run = RunRequest(command=command, repo=repo, plan=plan, started_at=datetime.now(UTC))
        self._own = Unsent(token_digest=digest(token), run=run)
        self._lock = threading.Lock()
        self._warned: set[str] = set()
        self._noted: set[tuple[datetime, CallKey]] = set()
        self._stop: PlanToPrError | None = None
        self._connected = self._began = False
        self._retry_at = 0.0

    def __enter__(self) -> Self:
        try:
            self.check("start")
        except BaseException as error:
            self.close(exit_code_of(error))
            raise
        self._began = True
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close(exit_code_of(error))

    def name_plan(self, plan_id: str) -> None:
        """For a command that learns its plan after it has begun."""
        self._own.run.plan = plan_id

    def check(self, action: str) -> None:
        """Before each model call or outside write. Raises Refused, or TryLater if set to stop."""
        with self._lock:
            if not self._stop:
                self._attempt(lambda: self._ask(action))
            self._raise_if_stopped()

    def note(self, call: CallRecord) -> None:
        """Into the outbox, once. This run or a later one sends it from there."""
        with self._lock:
            if (call.at, call.key) not in self._noted:
                self._noted.add((call.at, call.key))
                self._own.calls.append(CallReport.of(call))
                self._courier.save(self._own)

    def report(self, call: CallRecord) -> None:
        """After a bought reply is stored, since it raises as `check` does."""
        self.note(call)
        with self._lock:
            self._attempt(self._catch_up)
            self._raise_if_stopped()

    def close(self, exit_code: int) -> None:
        """Only the first counts. It raises nothing: the work is over, whatever the answer."""
        with self._lock:
            if self._own.end:
                return
            outcome, stopped = outcome_of(exit_code), self._stop
            self._own.end = RunEnd(outcome=outcome, exit_code=exit_code, at=datetime.now(UTC))
            if self._began:
                self._courier.save(self._own)
            if self._began or self._connected:
                self._attempt(self._finish)
            if self._stop and not stopped:
                self._warn(f"The run's last report is kept for later. {self._stop.message}")
            self._courier.outbox.release(self._own.run.id)
            self._transport.close()

    def _attempt(self, step: Callable[[], None]) -> None:
        started = time.monotonic()
        if started < self._retry_at:
            return
        try:
            step()
        except Refusal as refusal:
            self._stop = self._stop or refused(self._url, refusal)
        except Outage as outage:
            now = time.monotonic()
            self._connected, self._retry_at = False, now + (now - started) * _PATIENCE
            self._notice(f"The control plane at {self._url} is unavailable ({outage}).")

    def _ask(self, action: str) -> None:
        if self._own.calls:
            self._catch_up()
        self._open(action)

    def _open(self, action: str) -> None:
        if not self._connected:
            self._own.run.agent_id = self._transport.post(
                "/v1/agents", registration(), Registered
            ).id
            self._connected = True
            # Earlier runs' spend must count before this one is judged.
            self._courier.deliver_left_behind(self._own, self._timeout)
        request = self._own.run.model_copy(update={"action": action})
        self._transport.post("/v1/runs", request, Allowed)

    def _catch_up(self) -> None:
        if not self._connected:
            self._heeding(lambda: self._open("reconnect"))
        while self._own.calls:
            self._heeding(lambda: self._courier.send_call(self._own))
            self._courier.drop_call(self._own)

    def _finish(self) -> None:
        self._catch_up()
        # A server need not keep a run that it refused.
        with suppress(*([] if self._began else [NotAccepted])):
            self._courier.send_end(self._own)

    def _heeding(self, request: Callable[[], None]) -> None:
        """A denial stops new work, but what was already spent is still reported."""
        if refusal := denial_of(request):
            self._stop = self._stop or refused(self._url, refusal)

    def _notice(self, outage: str) -> None:
        if self._on_outage == "stop":
            self._stop = self._stop or TryLater(
                f'{outage} governance.on_outage is "stop".',
                "Run the same command again when it is back; nothing is lost.",
            )
        else:
            self._warn_once(
                "outage", f"{outage} Going on UNGOVERNED; reports are kept and delivered later."
            )

    def _warn_once(self, subject: str, text: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            self._warn(text)

    def _raise_if_stopped(self) -> None:
        if self._stop:
            raise self._stop


def registration() -> Registration:
    return Registration(name="plan-to-pr", version=version("plan-to-pr"))


def refused(url: str, refusal: Refusal) -> Refused:
    return Refused(
        f"The control plane at {url} refused: {refusal.reason}",
        "Ask its operator, then run the same command again; finished work is kept."
        if refusal.decided
        else f"Set {TOKEN_VARIABLE} to an agent token from its operator.",
    )
