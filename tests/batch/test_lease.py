"""The lease on origin, through plain `execute`."""

import signal
import subprocess

from tests.batch.conftest import ONE, batch
from tests.repos.helpers import script
from tests.support.tools import thorough


def test_a_lease_keeps_runners_off_until_it_expires_and_never_a_decision(world, fleet):
    world.planned(ONE)
    subprocess.run(fleet.lease_to_another(), shell=True, check=True)
    world.run("approve", "--yes")

    assert "Runner Two" in world.run("execute", expect=75).err
    assert world.model.calls == ["plan"]

    subprocess.run(fleet.lease_to_another("2020-01-01T00:00:00Z"), shell=True, check=True)
    world.run("execute")
    assert fleet.refs("refs/plan-to-pr") == []


def test_a_runner_that_has_lost_its_lease_writes_nothing_more(world, fleet):
    world.approved(ONE)
    snapshot = f"git -C {fleet.origin} for-each-ref > $HOME/refs"
    world.model.before_answering("code T1.1", f"{fleet.lease_to_another()}; {snapshot}")

    assert "lease" in batch(world, expect=75)["error"]
    assert fleet.git("for-each-ref") == (world.home / "refs").read_text().strip()


def test_the_lease_is_renewed_while_the_model_thinks(world, fleet):
    world.approved(ONE).configure(lease__seconds=1, model__timeout_seconds=60)
    tip = f"$(git -C {fleet.origin} rev-parse {fleet.lease})"
    wait = f'was={tip}; while [ "$was" = "{tip}" ]; do sleep 0.1; done'
    world.model.before_answering("code T1.1", wait)

    world.run("execute")

    assert len(fleet.ticket_branches()) == 1


def test_an_interrupt_gives_the_lease_back_and_a_kill_holds_up_only_other_clones(world, fleet):
    world.approved(ONE)
    for number, left in ((signal.SIGTERM, []), (signal.SIGKILL, [fleet.lease])):
        world.model.before_answering("code T1.1", f"kill -{number:d} $PPID; exit 75")
        world.run("execute", expect=130 if number == signal.SIGTERM else -9)
        assert fleet.refs("refs/plan-to-pr") == left

    world.model.before_answering("code T1.1", "")
    world.run("execute")


@thorough
def test_a_host_that_takes_only_branches_and_no_deletions(world, fleet):
    world.approved(ONE)
    script(fleet.origin / "hooks/update", "case $1 in refs/heads/*) ;; *) exit 1;; esac")
    for rule in ("receive.denyDeletes", "receive.denyNonFastForwards"):
        fleet.git("config", rule, "true")

    assert "lease.as_branch" in world.run("execute", expect=2).err

    world.configure(lease__as_branch="true")
    world.run("ticket")
    world.run("execute", "--plan", world.plan_id, cwd=fleet.clone())
