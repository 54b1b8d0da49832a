"""Every [gates] setting, flipped; and a repository's own gates."""

import json
from datetime import date

import pytest

from plan_to_pr.core.gates_config import GatesConfig

CONFIG = ".plan-to-pr/config.toml"
EXEMPTION = {"gate": "syntax", "cause": "a sample", "owner": "docs team", "expires": "2999-01-01"}


def exempt(**changes):
    entry = {key: value for key, value in (EXEMPTION | changes).items() if value}
    return "[[gates.exemptions]]\n" + "".join(f"{k} = {v!r}\n" for k, v in entry.items())


def own_gate(world, script, where="pipeline:task", **fields):
    trigger = {"kind": "exec", "where": [where]}
    gate = {"runner": "hooks/own.sh", "posture": "block", "trigger": trigger, **fields}
    registry = json.dumps({"version": 1, "gates": {"own_rule": gate}})
    files = {".plan-to-pr/gates/registry.json": registry, "hooks/own.sh": f"#!/bin/sh\n{script}\n"}
    world.write(files)
    (world.repo / "hooks/own.sh").chmod(0o755)
    world.commit(files)


def judged(world, gate, config, expect):
    world.write({CONFIG: config})
    (verdict,) = world.run("gates", "run", gate, "--json", expect=expect).json["verdicts"]
    return f"{verdict['result']}: {verdict['detail']}"


# For each setting: a gate, the config, and what is said of a broken bad.py.
FLIPS = {
    "posture": [
        ("syntax", "", 1, "fail: bad.py:1"),
        ("syntax", "gates.posture.syntax = 'Warn'", 0, "fail: bad.py:1"),
        ("syntax", "gates.posture.syntax = 'off'", 0, "uncertain: turned off"),
        ("own_rule", "gates.posture.own_rule = 'warn'", 0, "fail: no"),
    ],
    "onboarded": [
        ("own_rule", "gates.onboarded = '0.10'", 1, "fail: no"),
        ("own_rule", "gates.onboarded = '0.9.0'", 0, "fail: debt of {today}"),
        ("own_rule", "[gates]\nonboarded = 0.9\nposture.own_rule = 'block'", 1, "fail: no"),
    ],
    "exemptions": [
        ("syntax", exempt(), 0, "uncertain: exempt until 2999-01-01 (docs team: a sample)"),
        ("syntax", exempt(expires=None, paths=["bad.*"]) + "expires = 2999-01-01", 0, "exempt"),
        ("syntax", exempt(paths=["docs/"]), 1, "fail: bad.py:1"),
        ("syntax", exempt(owner=None), 1, "its exemption lacks owner"),
        ("syntax", exempt(expires="2020-01-01"), 1, "expired on 2020-01-01"),
        ("syntax", exempt(expires="soon"), 1, "is no date"),
    ],
    "required_docs": [
        ("required-docs", "", 0, "pass"),
        ("required-docs", "gates.required_docs = [{paths = '*.py', docs = 'NEWS'}]", 0, "fail"),
    ],
}


@pytest.mark.parametrize("setting", GatesConfig.model_fields)
def test_every_setting_changes_behaviour(world, setting):
    own_gate(world, "echo no >&2; exit 2", since="0.10.0")
    world.write({"bad.py": "def f(:\n"})

    for gate, config, code, said in FLIPS[setting]:
        assert said.format(today=date.today()) in judged(world, gate, config, code), config


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("gates.posture.secrets = 'warn'", "secrets is inviolable"),
        ("gates.posture.own_rule = 'off'", "own_rule is inviolable"),
        (exempt(gate="push-guard"), "push-guard is inviolable"),
        ("gates.posture.lost = 'off'", "Did you mean lost-code?"),
        ("gates.onboarded = 'today'", "must be a version"),
    ],
)
def test_any_command_refuses_config_that_loosens_or_misnames(world, config, said):
    own_gate(world, "true", inviolable=True)
    world.write({CONFIG: config})

    assert said in world.run("status", expect=2).err


@pytest.mark.parametrize(
    ("script", "code", "said"),
    [
        ('grep -q \'"new.py"\' && test -f new.py -a -z "$GITHUB_TOKEN"', 0, "pass"),
        ("echo unsure >&2; exit 3", 0, "uncertain: unsure"),
        ("exit 1", 1, "broken: hooks/own.sh exited 1"),
        ("if then", 1, "broken"),
    ],
)
def test_an_own_gates_exit_code_is_its_verdict(world, script, code, said):
    own_gate(world, script)
    world.write({"new.py": ""})
    world.env["GITHUB_TOKEN"] = "not-for-gates-1"

    assert judged(world, "own_rule", "", code).startswith(said)


def test_a_gate_that_hangs_is_broken_and_no_exemption_excuses_that(world):
    own_gate(world, "sleep 60", timeout_seconds=0.1)

    assert "broken: hooks/own.sh ran over" in judged(world, "own_rule", exempt(gate="own_rule"), 1)


def test_the_list_shows_posture_source_and_trigger_after_onboarding(world):
    own_gate(world, "true", since="99")
    world.run("init")

    rows = [" ".join(line.split()) for line in world.run("gates", "list").out.splitlines()]

    assert "push-guard inviolable built-in pipeline:push" in rows
    assert "own_rule warn hooks/own.sh pipeline:task" in rows
