"""The sample folder must stay readable by the product, and complete."""

import re
import shutil
import tomllib
from pathlib import Path

from plan_to_pr.core.config import Config
from plan_to_pr.core.spend import CallRecord
from plan_to_pr.pipeline.pages.plan import plan_page
from plan_to_pr.state import folder

EXAMPLE = Path(__file__).parent.parent / ".plan-to-pr.example"
[PLAN_FOLDER] = (EXAMPLE / "plans").iterdir()


def test_there_is_a_valid_sample_of_every_state_file():
    sample = folder.PlanFolder(PLAN_FOLDER)
    kinds = [kind for kind in vars(folder).values() if isinstance(kind, folder.StateFile)]

    assert folder.PLAN in kinds
    assert [kind.name for kind in kinds if sample.load(kind) is None] == []
    lines = (PLAN_FOLDER / folder.JOURNAL).read_text().splitlines()
    calls = [CallRecord.model_validate_json(line, extra="forbid") for line in lines]
    assert len(calls) == sample.load(folder.EXECUTION).spend.calls
    assert (PLAN_FOLDER / folder.PLAN_PAGE).read_text() == plan_page(sample.plan())


def test_the_config_works_when_committed_and_the_approval_still_holds(world):
    world.commit({".plan-to-pr/config.toml": (EXAMPLE / "config.toml").read_text()})
    # execution.json names commits that only the demo's repository has.
    no_commits = shutil.ignore_patterns("execution.json")
    shutil.copytree(EXAMPLE / "plans", world.repo / ".plan-to-pr" / "plans", ignore=no_commits)

    report = world.report()

    assert report["approval"]["state"] == "approved"
    for ticket in report["tickets"]:
        assert ticket["title"] in Path(ticket["ticket_url"]).read_text()
        assert ticket["title"] in (PLAN_FOLDER / "prs" / f"{ticket['id']}.md").read_text()


def test_the_settings_that_are_commented_out_are_valid_too():
    text = re.sub(r"(?m)^# (\w+ = )", r"\1", (EXAMPLE / "config.toml").read_text())

    assert Config.model_validate(tomllib.loads(text)).model.price.output == 0.4


def test_no_sample_names_a_folder_of_the_machine_that_made_it():
    texts = (path.read_text() for path in EXAMPLE.rglob("*") if path.is_file())

    assert re.findall(r"/(?:tmp|home|root|Users|usr|var)/\S*", "".join(texts)) == []
