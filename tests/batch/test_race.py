"""Four runners race over approved plans, and one is killed.

RACE_PLANS sets the size. RACE_FORGE=gitea uses the real server, also as origin.
"""

import json
import os
import subprocess
import time

from tests.batch.conftest import Fleet, ask_for, batch
from tests.services.conftest import gitea, start  # noqa: F401
from tests.support.tools import thorough

PLANS = int(os.environ.get("RACE_PLANS", 4))
FORGE = os.environ.get("RACE_FORGE", "github")


@thorough
def test_each_ticket_ends_with_one_branch_and_one_pr(world, start):  # noqa: F811
    service, fleet = start(FORGE), Fleet(world, world.add_origin())
    fleet.use(service)
    if FORGE == "gitea":
        address = f"{service.url}/{service.repo}.git"
        signed_in = address.replace("://", f"://bot:{service.environment['GITEA_TOKEN']}@")
        world.git("push", signed_in, "main")
        world.git("remote", "set-url", "origin", address)
    address = address if FORGE == "gitea" else fleet.origin.as_uri()
    planned = batch(world, *ask_for(world, *(f"Add part {n}" for n in range(PLANS))))["planned"]
    for plan_id in planned:
        world.run("approve", "--yes", "--plan", plan_id)
    clones = [world.folder / f"runner{number}" for number in range(4)]
    for clone in clones:
        world.git("clone", "--depth=1", "--template=", address, clone)
    # The first to ask for code dies there, holding a lease and with its ticket filed.
    world.model.before_answering("code T1.1", "mkdir $HOME/killed 2>/dev/null && kill -9 $PPID")
    world.configure(lease__seconds=int(os.environ.get("RACE_LEASE", 10)))

    quiet = {"stderr": subprocess.DEVNULL}
    runners = [world.start("batch", "--json", "--repo", clone, **quiet) for clone in clones]
    outputs = [runner.communicate()[0] for runner in runners]
    codes = [runner.returncode for runner in runners]
    opened = [item["plan"] for out in filter(None, outputs) for item in json.loads(out)["opened"]]
    survivor = clones[codes.index(max(codes))]
    for _ in range(60):
        last = batch(world, cwd=survivor)
        opened += [item["plan"] for item in last["opened"]]
        if not last["deferred"]:
            break
        time.sleep(2)

    # On a stalled machine a lease can run out, which is exit 75 and must do no harm either.
    assert codes.count(-9) == 1 and set(codes) <= {-9, 0, 75}, outputs
    print(f"exit codes {codes}; {world.model.calls.count('code T1.1')} calls for {PLANS} tasks")
    listed = world.git("ls-remote", address, "refs/heads/plan-to-pr/*").split()[1::2]
    branches = [ref.removeprefix("refs/heads/") for ref in listed if not ref.endswith("/plan")]
    assert sorted(branch.split("/")[1] for branch in branches) == sorted(planned)
    assert sorted(pull.branch for pull in service.pulls()) == sorted(branches)
    assert len(service.tickets()) == last["open_prs"] == PLANS
    assert set(opened) == set(planned)
