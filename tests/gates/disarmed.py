"""The tests' launcher, with the deciding function of each gate in $DISARMED made to pass all."""

import os
import runpy
from pathlib import Path
from pkgutil import resolve_name

from plan_to_pr.cli import app
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.registry import builtin_registry

ELSEWHERE = {
    "plan-first": "plan_to_pr.gates.builtin.plan_first:approval_state",
    "push-guard": "plan_to_pr.core.push_rule:require_own_branch",
}


def disarmed_main(main=app.main):
    for name in os.environ["DISARMED"].split(","):
        if name in ELSEWHERE:
            resolve_name(ELSEWHERE[name]).__code__ = (lambda *_: "approved").__code__
        else:
            runner = builtin_registry().gates[name].runner
            module = resolve_name(runner.removesuffix(".py").replace("/", "."))
            decide = getattr(module, "judge", None) or module.decide
            decide.__code__ = (lambda *_: [Finding("disarmed", result="pass")]).__code__
    main()


if __name__ == "__main__":
    app.main = disarmed_main
    runpy.run_path(str(Path(__file__).parents[1] / "support" / "launcher.py"), run_name="__main__")
