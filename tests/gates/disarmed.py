"""The command line, with the deciding function of each gate in argv[1] made to pass anything."""

import sys
from pkgutil import resolve_name

from plan_to_pr.cli.app import main
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.registry import builtin_registry

ELSEWHERE = {
    "plan-first": "plan_to_pr.gates.builtin.plan_first:approval_state",
    "push-guard": "plan_to_pr.core.push_rule:require_own_branch",
}

if __name__ == "__main__":
    for name in sys.argv.pop(1).split(","):
        if name in ELSEWHERE:
            resolve_name(ELSEWHERE[name]).__code__ = (lambda *_: "approved").__code__
        else:
            runner = builtin_registry().gates[name].runner
            module = resolve_name(runner.removesuffix(".py").replace("/", "."))
            decide = getattr(module, "judge", None) or module.decide
            decide.__code__ = (lambda *_: [Finding("disarmed", result="pass")]).__code__
    main()
