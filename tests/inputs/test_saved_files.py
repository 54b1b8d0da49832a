"""Hand-edited files, as Windows, editors and chats leave them."""

import json
import os
import socket
from pathlib import Path

import pytest

from plan_to_pr.context.user_files import read_conventions
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.saved import read_text
from plan_to_pr.gates.registry import OWN_FOLDER, read_registry
from plan_to_pr.harness.cases import cases_of
from plan_to_pr.harness.survivors import read_declarations
from plan_to_pr.state.folder import PLAN

GATE = {"runner": "hooks\\a.sh", "trigger": {"kind": "Exec"}, "timeout_seconds": 5, "corpus": "é//"}
REGISTRY = {"version": 1, "gates": {"No-Drop": GATE}}
SURVIVOR = {"runner": "a.sh", "operator": "b", "snippet": "[é,]", "class": "c", "reason": "d"}
SURVIVORS = {"version": 1, "survivors": [{**SURVIVOR, "date": "2026/01/13"}]}
(EXAMPLE_PLAN,) = Path(__file__).parents[2].glob(".plan-to-pr.example/plans/*/plan.json")

ENCODINGS = ("utf-8-sig", "utf-16", "cp1252")
FORMS = {
    **{e: lambda text, e=e: text.replace("\n", "\r\n").encode(e) for e in ENCODINGS},
    "fenced": lambda text: f"```json\n{text}\n```\n".encode(),
    "comments": lambda text: ('// "a\n' + text.replace("{\n", "{ /* b */\n")).encode(),
    "trailing commas": lambda text: text.replace("\n}", ", // a\n}").encode(),
    "other letter case": lambda text: (
        text.replace('"version"', '"Version"')
        .replace('"title"', '"TITLE"')
        .replace('"runner"', '"Runner"')
        .replace('"timeout_seconds"', '"Timeout-Seconds"')
        .replace('"acceptance_criteria"', '"Acceptance criteria"')
    ).encode(),
}


def save(root, name, content):
    (path := root / OWN_FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@pytest.mark.parametrize("form", FORMS)
def test_json_files_mean_the_same_in_every_form(tmp_path, form):
    for name, data in {"registry.json": REGISTRY, "survivors.json": SURVIVORS}.items():
        save(tmp_path, name, FORMS[form](json.dumps(data, indent=2, ensure_ascii=False)))

    registry = read_registry(tmp_path)
    gate, (survivor,) = registry.gates["No-Drop"], read_declarations(registry)
    assert (gate.runner, gate.timeout_seconds, gate.corpus) == ("hooks/a.sh", 5, "é//")
    assert (survivor.runner, survivor.snippet, str(survivor.date)) == ("a.sh", "[é,]", "2026-01-13")
    clean = EXAMPLE_PLAN.read_text("utf-8")
    assert PLAN.parse(FORMS[form](clean)) == PLAN.parse(clean.encode())


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_cases_and_conventions_mean_the_same_in_every_encoding(tmp_path, encoding):
    save(tmp_path, "registry.json", json.dumps(REGISTRY).encode())
    facts = {"Exit.txt": "2\n", "STDERR": "refusé\n", "reason.md": "why\n", "arg": "a\n"}
    for name, text in facts.items():
        save(tmp_path, f"cases/No-Drop/one/{name}", FORMS[encoding](text))
    (tmp_path / "Agents.MD").write_bytes(FORMS[encoding]("Say café.\nBe brief.\n"))

    (case,) = cases_of(read_registry(tmp_path), "No-Drop")
    assert (case.exit, case.stderr, case.arg, case.problems) == (2, "refusé", "a", ())
    assert read_conventions(tmp_path, 1000, print) == {"Agents.MD": "Say café.\nBe brief."}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 1, "gates": {}, "gates": {}}', "'gates' is given twice"),
        ('{"version": 1, "gates": {}, "Gates": {}}', "unknown key 'Gates'"),
        ('/* a\nb */ {"version": 1,\n"gates": }', "line 3 column 10"),
    ],
)
def test_what_is_unclear_is_refused_by_its_cause(tmp_path, text, cause):
    save(tmp_path, "registry.json", text.encode())
    with pytest.raises(UsageError, match=cause):
        read_registry(tmp_path)


def test_adopting_never_drops_a_comment(world):
    text = '// Ours\n{"version": 1, "gates": {}}'
    world.write({f"{OWN_FOLDER}/registry.json": text})

    assert "would lose comments" in world.run("gates", "check", "--adopt", expect=2).err
    assert (world.repo / OWN_FOLDER / "registry.json").read_text() == text


def test_standard_input_may_be_a_socket():
    """Node gives its children one, and so may ssh."""
    before, (sender, receiver) = os.dup(0), socket.socketpair()
    with sender, receiver:
        sender.sendall(b"Add it")
        os.dup2(receiver.fileno(), 0)
    try:
        assert read_text(Path("-")) == "Add it"
    finally:
        os.dup2(before, 0)
        os.close(before)
