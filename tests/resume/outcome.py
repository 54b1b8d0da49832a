"""Everything that a user could tell two runs apart by."""

import difflib
import json
import re
from collections import Counter

FILES, COMMITS = ("ls-tree", "-r", "--name-only"), ("log", "--format=%T %B")


def plan_folders(world):
    return sorted(world.repo.glob(".plan-to-pr/plans/*/"))


def stored_calls(world):
    """A torn last line is no stored reply."""
    texts = [j.read_text() for j in world.repo.glob(".plan-to-pr/plans/*/calls.jsonl")]
    keys = [json.loads(line)["key"] for text in texts for line in text.split("\n")[:-1]]
    return Counter(f"{k['stage']} {k['task'] or k['ticket'] or ''}".strip() for k in keys)


def counted_calls(world):
    records = world.repo.glob(".plan-to-pr/plans/*/execution.json")
    return sum(json.loads(path.read_text())["spend"]["calls"] for path in records)


def checkout(world):
    return world.git("status", "--porcelain", "--branch", "--untracked-files=all")


def refs(world, repository):
    """Each ticket branch's commits, by tree and message, and the files on each plan branch."""
    listed = world.git("for-each-ref", "--format=%(refname)", cwd=repository).split()
    found = {}
    for name in (n for n in listed if not n.startswith(("refs/remotes/", "refs/plan-to-pr-seen/"))):
        asked = FILES if name.endswith("/plan") else COMMITS
        found[name] = world.git(*asked, name, cwd=repository)
    return found


def plan_state(folder):
    plan, execution = (
        json.loads((folder / f"{n}.json").read_text()) for n in ("plan", "execution")
    )
    tickets = {
        name: {
            **{key: record[key] for key in ("merged", "failure")},
            "calls": record["spend"]["calls"],
            "checked": bool(record["evidence"]) and record["evidence"]["head"] == record["head"],
            "ended": record["review"]["ended"],
            "replied": {name: a["replied"] for name, a in record["review"]["answers"].items()},
        }
        for name, record in execution["tickets"].items()
    }
    return {
        "files": sorted(str(f.relative_to(folder)) for f in folder.rglob("*")),
        "pages": {str(f.relative_to(folder)): f.read_text() for f in folder.glob("*/*.md")},
        "plan": [plan["tickets"], plan["feedback"]],
        "tickets": tickets,
    }


def outcome(world, service_state, may_remain):
    origin, folders = world.folder / "origin.git", plan_folders(world)
    seen = {
        "refs": refs(world, world.repo),
        "origin": refs(world, origin) if origin.exists() else None,
        "plans": [plan_state(folder) for folder in folders],
        "calls": stored_calls(world),
        "service": service_state,
    }
    for name in may_remain:
        seen["origin"] = {ref: v for ref, v in seen["origin"].items() if not ref.endswith(name)}
        for plan in seen["plans"]:
            plan["files"] = [file for file in plan["files"] if file != name]
    text = json.dumps(seen, default=vars)
    for number, folder in enumerate(folders):
        text = text.replace(folder.name, f"PLAN{number}")
    # Commits and the markers that depend on them differ with the clock.
    return json.loads(re.sub(r"\b([0-9a-f]{7}|[0-9a-f]{12}|[0-9a-f]{16})\b", "ID", text))


def differences(seen, expected):
    lines = (json.dumps(side, indent=1, sort_keys=True).splitlines() for side in (expected, seen))
    return difflib.unified_diff(*lines, n=1, lineterm="")
