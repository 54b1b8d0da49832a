import re
import shlex
import subprocess
import sys

import pytest

from tests.docs.pages import README
from tests.support import replies


def test_the_demo_prints_what_the_readme_shows_and_its_branches_pass_and_merge(world):
    folder = world.folder / "a demo"
    result = world.run("demo", "--dir", folder, cwd=world.home)

    assert "replays recorded, model-written replies" in result.err
    assert world.model.calls == []
    plan = world.run("show", "--json", cwd=folder).json["plan"]
    [shown] = README.blocks("text")
    assert re.sub(r"add-csv-export-for-\w{4}", plan["id"], shown.text) in result.out
    assert f"rm -rf {shlex.quote(str(folder))}" in result.out
    tickets = plan["tickets"]
    assert [(t["state"], t["depends_on"]) for t in tickets] == [("in review", None)] * 2
    changed = world.git("diff", "--name-only", "main", tickets[0]["branch"], cwd=folder).split()
    assert {"taskapi/storage.py", "taskapi/csv_export.py", "taskapi/app.py"} <= set(changed)
    assert world.git("status", "--porcelain", cwd=folder) == ""
    assert world.git("worktree", "list", cwd=folder).count("\n") == 0
    for ticket in tickets:
        assert "test: passed" in (folder / ticket["pr_url"]).read_text()
        world.git("merge", "--no-edit", ticket["branch"], cwd=folder)
    tests = subprocess.run([sys.executable, "-m", "unittest"], cwd=folder, capture_output=True)
    assert tests.returncode == 0
    assert b"Ran 12 tests" in tests.stderr


def test_the_live_demo_uses_the_configured_model(world):
    task = replies.task("T1.1", create=["taskapi/export.py"])
    world.model.will_say("plan", replies.plan(replies.ticket("T1", task)))
    world.model.will_say("code T1.1", replies.file("taskapi/export.py", "COLUMNS = ()\n"))

    result = world.run("demo", "--live", cwd=world.home)

    assert world.model.calls == ["plan", "discover T1", "code T1.1"]
    assert "replays" not in result.text


@pytest.mark.parametrize("name", ["", "README.md"])
def test_the_demo_refuses_a_place_that_is_in_use(world, name):
    result = world.run("demo", "--dir", world.repo / name, expect=2)

    assert "not an empty folder" in result.err
    assert world.git("status", "--porcelain") == ""
