"""Ask the control plane whether a run could start now."""

from contextlib import closing, suppress

from plan_to_pr.core.errors import ExitCode, TryLater
from plan_to_pr.governance.client import refused, registration
from plan_to_pr.governance.outcomes import outcome_of
from plan_to_pr.governance.protocol import Allowed, Closed, Registered, RunEnd, RunRequest
from plan_to_pr.governance.transport import TIMEOUT_SECONDS, Outage, Refusal, Transport


def probe(url: str, token: str, repo: str) -> str:
    with closing(Transport(url, token.strip(), TIMEOUT_SECONDS)) as transport:
        try:
            agent = transport.post("/v1/agents", registration(), Registered).id
            _empty_run(transport, RunRequest(agent_id=agent, command="doctor", repo=repo))
        except Refusal as refusal:
            raise refused(url, refusal) from None
        except Outage as outage:
            raise TryLater(
                f"The control plane at {url} is unavailable ({outage}).",
                "Start it, or correct governance.url.",
            ) from None
    return f"the control plane at {url} allows runs"


def _empty_run(transport: Transport, run: RunRequest) -> None:
    """Registering proves only the token; policy judges runs."""
    code = ExitCode.TRY_LATER
    try:
        transport.post("/v1/runs", run, Allowed)
        code = ExitCode.DONE
    except Refusal:
        code = ExitCode.REFUSED
        raise
    finally:
        end = RunEnd(outcome=outcome_of(code), exit_code=code)
        with suppress(Outage, Refusal):
            transport.post(f"/v1/runs/{run.id}/close", end, Closed)
