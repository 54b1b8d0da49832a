"""What `doctor` says of the control plane."""

import pytest

from plan_to_pr.core.errors import Refused, TryLater
from plan_to_pr.governance.probe import probe
from tests.governance.minimal import minimal_server
from tests.governance.plane import govern

DENY = (403, '{"decision": "deny", "reason": "Looping"}')


def test_a_probe_tells_leave_from_a_denial_and_an_outage_and_closes_its_run():
    with minimal_server() as server:
        assert "allows runs" in probe(server.url, "a-token", "app")
        for fault, error in ((DENY, Refused), ((500, ""), TryLater)):
            server.faults["runs"] = fault
            with pytest.raises(error):
                probe(server.url, "a-token", "app")
    assert [end["outcome"] for end in server.bodies("close")] == ["done", "refused", "try later"]


def test_doctor_shows_a_denial(world):
    with minimal_server() as server:
        govern(world, server.url, "a-token")
        server.faults["runs"] = DENY
        assert "Looping" in world.run("doctor", expect=2).out
