"""Forked runners, on a small package of their own."""

import json
import subprocess
import sys

from tests.harness.hooks import GATES

RUNNER = """import json, sys
from kit.middle import judge

if __name__ == "__main__":
    if judge(json.load(sys.stdin)["word"]):
        print("refused", file=sys.stderr)
        sys.exit(2)
    if len(sys.argv) > 5:
        sys.exit(3)
"""
DRIVER = """
import dataclasses, json, pathlib, sys
from plan_to_pr.gates.registry import read_registry
from plan_to_pr.harness import mutation, site

sys.path.insert(0, "")
registry = dataclasses.replace(read_registry(pathlib.Path.cwd()), builtin=True)
report = mutation.mutate(site.Site(registry, None), (), mutation.Options(), lambda note: None)
print(json.dumps(dataclasses.asdict(report)))
"""


def test_forks_see_each_mutant_through_every_import_and_import_the_rest_once(hooks):
    hooks.world.write(
        {
            "kit/__init__.py": "import os\nopen(os.environ['LOG'], 'a').write('imported')\n",
            "kit/rules.py": "def is_bad(word):\n    return word == 'bad'\n",
            "kit/middle.py": "from kit.rules import is_bad\n\njudge = is_bad\n",
        }
    )
    hooks.gate("g", "kit/gate.py", RUNNER, sources=["kit/rules.py"])
    hooks.case("g/blocks", '{"word": "bad"}', exit=2, stderr="refused")
    hooks.case("g/allows", '{"word": "fine"}')
    before, log = hooks.snapshot(), hooks.world.folder / "log"
    environment = hooks.world.environment({"LOG": log})
    done = subprocess.check_output([sys.executable, "-Bc", DRIVER], cwd=hooks.root, env=environment)
    report = json.loads(done)
    assert (report["killed"], [s["snippet"] for s in report["survivors"]]) == (3, ["sys.exit(3)"])
    assert log.read_text() == "imported"
    assert hooks.snapshot() == before


def test_builtin_leaves_the_repositorys_own_registry_aside(hooks):
    hooks.world.write({f"{GATES}/registry.json": "not JSON"})
    hooks.run("check", expect=2)
    assert hooks.json("check", "--builtin")["findings"] == []
