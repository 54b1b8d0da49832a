"""Takes reports from the outbox to the control plane, also those that earlier runs left."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from plan_to_pr.governance.outbox import Outbox, Unsent
from plan_to_pr.governance.protocol import Allowed, Closed, RunEnd
from plan_to_pr.governance.transport import NotAccepted, Refusal, Transport


@dataclass(frozen=True)
class Courier:
    transport: Transport
    outbox: Outbox
    # Takes a subject and the text.
    warn_once: Callable[[str, str], None]

    def save(self, unsent: Unsent) -> None:
        try:
            self.outbox.save(unsent)
        except OSError as error:
            self.warn_once(
                "outbox",
                f"Cannot write to {self.outbox.folder} ({error.strerror}), so reports that the "
                "control plane does not take before this run ends will be lost.",
            )

    def send_call(self, unsent: Unsent) -> None:
        self.transport.post(f"/v1/runs/{unsent.run.id}/calls", unsent.calls[0], Allowed)

    def drop_call(self, unsent: Unsent) -> None:
        del unsent.calls[0]
        self.save(unsent)

    def send_end(self, unsent: Unsent) -> None:
        end = unsent.end or RunEnd(outcome="lost")
        denial_of(lambda: self.transport.post(f"/v1/runs/{unsent.run.id}/close", end, Closed))
        with suppress(OSError):
            self.outbox.remove(unsent.run.id)

    def deliver_left_behind(self, own: Unsent, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        with closing(self.outbox.left_behind()) as earlier_runs:
            for unsent in earlier_runs:
                # The agent's id outlives a replaced token. Other agents' reports are not ours.
                if unsent.token_digest == own.token_digest or (
                    unsent.run.agent_id and unsent.run.agent_id == own.run.agent_id
                ):
                    with suppress(NotAccepted, Refusal):
                        self._deliver(unsent, own, deadline)
                if time.monotonic() > deadline:
                    return

    def _deliver(self, unsent: Unsent, own: Unsent, deadline: float) -> None:
        late = {"agent_id": own.run.agent_id, "action": "late report"}
        request = unsent.run.model_copy(update=late)
        denial_of(lambda: self.transport.post("/v1/runs", request, Allowed))
        while unsent.calls:
            denial_of(lambda: self.send_call(unsent))
            self.drop_call(unsent)
            if time.monotonic() > deadline:
                return
        self.send_end(unsent)


def denial_of(request: Callable[[], object]) -> Refusal | None:
    """A denial by policy still acknowledges the request; a token turned away does not."""
    try:
        request()
    except Refusal as refusal:
        if not refusal.decided:
            raise
        return refusal
    return None
