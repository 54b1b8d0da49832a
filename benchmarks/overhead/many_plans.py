"""Many plans from one real one, since making a thousand through the commands takes too long."""

import re
from pathlib import Path

from benchmarks.overhead.rig import Rig
from plan_to_pr.state.folder import APPROVAL, PlanFolder
from plan_to_pr.state.plans import PLANS_FOLDER


def copy_plan(rig: Rig, repo: Path, plan_id: str, numbers: range) -> None:
    """Each copy has its own files, approval, ticket branches and commits."""
    source = repo / PLANS_FOLDER / plan_id
    files = {path.name: path.read_text() for path in source.glob("*.json")}
    for name, commits in _copy_branches(rig, repo, plan_id, numbers).items():
        folder = PlanFolder(source.with_name(name))
        folder.path.mkdir()
        for file, text in files.items():
            for old, new in {plan_id: name, **commits}.items():
                text = text.replace(old, new)
            (folder.path / file).write_text(text)
        if approval := folder.load(APPROVAL):
            folder.save(APPROVAL, approval.model_copy(update={"sha256": folder.plan().sha256()}))


def _copy_branches(rig: Rig, repo: Path, plan_id: str, numbers: range) -> dict[str, dict[str, str]]:
    """For each new plan id, the copy of each commit."""
    export = ["fast-export", "--no-data", "--show-original-ids", "--reference-excluded-parents"]
    stream = rig.git(repo, *export, f"--branches=plan-to-pr/{plan_id}/t*", "^HEAD")
    originals = re.findall(r"(?m)^mark :(\d+)\noriginal-oid (\w+)", stream)
    # Of the same length, since the stream states the length of each message.
    names = {number: f"{plan_id[:-9]}-{number:08}" for number in numbers}
    copies = (
        re.sub(r"(?m)^(mark|from) :(\d+)$", rf"\1 :\g<2>{n:08}", stream.replace(plan_id, name))
        for n, name in names.items()
    )
    marks = rig.scratch / "marks"
    rig.git(repo, "fast-import", "--quiet", f"--export-marks={marks}", stdin="".join(copies))
    made = dict(line.split() for line in marks.read_text().splitlines())
    return {
        name: {commit: made[f":{mark}{number:08}"] for mark, commit in originals}
        for number, name in names.items()
    }
