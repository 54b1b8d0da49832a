"""The fuzz targets without atheris: on their seeds, and on what fuzzing has found, cut down."""

import pytest

from fuzz.all import TARGETS

GATE = '{"version": 1, "gates": {"a": {"runner": "a", "trigger": {"kind": "exec"}, %s}}}'
PLAN = TARGETS["plan_reply"].seeds[0]
FOUND = [
    ("plan_reply", PLAN.replace('"works"', '"\\u001b[1m"')),
    ("hook_manifest", '{"Stop": {"command": "./%s"}}' % ("é" * 200)),
    ("config_file", "base = " + "9" * 4400),
    ("config_file", "base = " + "[" * 1100),
    ("config_file", 'checks.test = "\\u0000"'),
    ("env_file", "PLAN_TO_PR_CHECKS__ENV=" + "[" * 1100),
    ("registry", GATE % '"args": ["\\ud800"]'),
    ("registry", GATE % f'"cases": "{"a" * 300}"'),
    ("case_folder", "0====\nwhy====\n====\n====\n====\n" + "a" * 300),
    ("hook_front_matter", "---\nhooks: !!int\n---\n"),
    ("hook_front_matter", "---\nhooks: 2026-13-45\n---\n"),
    ("hook_front_matter", "---\nhooks: !!timestamp a\n---\n"),
    ("pre_commit_config", "repos: !!int a"),
]


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_passes_on_its_seeds(tmp_path, name):
    for seed in TARGETS[name].seeds:
        TARGETS[name].check(seed.encode(), tmp_path.resolve())


@pytest.mark.parametrize(("name", "text"), FOUND, ids=lambda value: value[:20])
def test_what_fuzzing_found_stays_mended(tmp_path, name, text):
    TARGETS[name].check(text.encode(), tmp_path.resolve())
