"""`gates check --adopt`: registry entries for the hooks that are already armed."""

import json
import re
from pathlib import PurePath
from typing import Any

from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.files import write_atomically
from plan_to_pr.core.saved import read_text
from plan_to_pr.core.text import slugify
from plan_to_pr.core.validation import respelled
from plan_to_pr.gates.registry import Registry, RegistryFile
from plan_to_pr.harness.armed import Arming, find_armed
from plan_to_pr.harness.check import is_listed
from plan_to_pr.harness.site import Site


def adopt(site: Site) -> list[str]:
    """The gates that were added, or given another place. Nothing is ever taken out."""
    registry = site.registry
    if registry.builtin:
        raise UsageError("Built-in gates cannot be adopted.", "Leave out --adopt or --builtin.")
    document: dict[str, Any] = {"version": 1, "gates": {}}
    if registry.path.exists():
        document = _as_written(registry)
    entries, touched = document["gates"], []
    by_command = {(gate.runner, gate.args): name for name, gate in registry.gates.items()}
    for arming in find_armed(site).scripts:
        call = arming.call
        if any(is_listed(arming, gate) for gate in registry.gates.values()):
            continue
        name = by_command.get((call.script, call.args))
        if name is None:
            name = by_command[call.script, call.args] = _free_name(call.script, entries)
            entries[name] = _entry(arming)
        trigger = entries[name]["trigger"]
        known = registry.gates.get(name)
        if known and name not in touched:
            places = known.trigger.where if known.trigger.kind == "exec" else ()
            trigger |= {"kind": "exec", "where": list(places)}
        if arming.where not in trigger["where"]:
            trigger["where"].append(arming.where)
        touched.append(name)
    if touched:
        write_atomically(registry.path, json.dumps(document, indent=2) + "\n")
    return list(dict.fromkeys(touched))


def _as_written(registry: Registry) -> dict[str, Any]:
    try:
        document = respelled(json.loads(read_text(registry.path)), RegistryFile.model_fields)
    except ValueError as error:
        raise UsageError(
            f"{registry.path} is not plain JSON ({error}), and rewriting it would lose comments.",
            "Take out its comments and trailing commas, or add the gates by hand.",
        ) from None
    gates = {n: g.model_dump(mode="json", exclude_unset=True) for n, g in registry.gates.items()}
    return {**document, "gates": gates}


def _free_name(script: str, taken: dict[str, Any]) -> str:
    name = slugify(PurePath(script).stem, 60, "hook")
    candidates = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 3)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _entry(arming: Arming) -> dict[str, Any]:
    call = arming.call
    is_tool_hook = re.search(r"(?i)\.(json|md):\w*tool", arming.where)
    optional = {"interpreter": list(call.interpreter), "args": list(call.args)}
    return {
        "runner": call.script,
        **{key: words for key, words in optional.items() if words},
        "posture": "warn",
        "trigger": {"kind": "exec", "where": []},
        "corpus": "stdin JSON tool_input" if is_tool_hook else "",
        "cases": [],
    }
