"""What the docs mention exists, and their samples load."""

import json
import re
import textwrap
import tomllib
from urllib.parse import unquote

import pytest
import yaml

from plan_to_pr.core.config_reader import REPO_CONFIG, read_settings
from plan_to_pr.gates.registry import OWN_FOLDER, read_registry
from plan_to_pr.harness.survivors import read_declarations
from tests.docs.command_lines import PROGRAM, problems_in, subcommands, synopses
from tests.docs.pages import PAGES, README, ROOT, SHELL_LANGUAGES, Page, name_of

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def command_lines(page):
    for block in page.blocks(*SHELL_LANGUAGES):
        yield from block.script.replace("\\\n", " ").splitlines()
    for code in (token.content for token in page.inline("code_inline")):
        first, _, rest = code.partition(" ")
        if first in subcommands(PROGRAM) and (first == "gates" or "--" in rest):
            yield f"plan-to-pr {code}"
        elif re.search(r"\b(plan-to-pr|make|python3?|pytest) ", code):
            yield code


@each_page
def test_commands_flags_and_targets_exist(page):
    assert [(line, found) for line in command_lines(page) for found in problems_in(line)] == []


@pytest.mark.parametrize(
    "line",
    [
        *("plan-to-pr exec", "plan-to-pr gates run --stage", "true && plan-to-pr show x"),
        *("A=1 make tset", "python -m benchmarks.gone", ".venv/bin/pytest tests/gone"),
    ],
)
def test_a_wrong_command_would_be_noticed(line):
    assert len(list(problems_in(line))) == 1


def test_the_commands_that_messages_suggest_exist():
    sources = [*(ROOT / "plan_to_pr").rglob("*.py"), *(ROOT / "providers").rglob("*.py")]
    mentions = re.findall(r"`(plan-to-pr [a-z-][^`\n]*)`", "".join(p.read_text() for p in sources))
    # Up to the first part that is filled in later.
    lines = {re.split(r"[{\"']", mention)[0] for mention in mentions}

    assert len(lines) > 20
    assert [(line, found) for line in lines for found in problems_in(line)] == []


def test_the_reference_has_every_command_and_flag():
    page = Page(ROOT / "docs" / "commands.md")
    unbroken = (re.sub(r"(?<=[a-z]) (?=\[?[A-Z])", "\0", line) for line in synopses())
    wrapped = (
        textwrap.fill(s, 96, subsequent_indent="    ", break_on_hyphens=False) for s in unbroken
    )
    expected = "\n".join(wrapped).replace("\0", " ") + "\n"

    assert expected in [block.text for block in page.blocks("text")], f"Paste this:\n{expected}"
    described = {token.content.split(" ")[0] for token in page.inline("code_inline")}
    assert set(subcommands(PROGRAM)) <= described


@each_page
def test_links_and_anchors_resolve(page):
    broken = []
    for link in page.links():
        if "://" not in link:
            name, _, anchor = unquote(link).partition("#")
            target = page.path.parent / name if name else page.path
            if not target.exists() or (anchor and anchor not in Page(target).anchors()):
                broken.append(link)

    assert broken == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.path.name}" for page in PAGES[1:]} <= set(README.links())


@each_page
def test_samples_load_through_the_real_readers(page, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path)})
    gates = tmp_path / OWN_FOLDER
    gates.mkdir(parents=True)
    for block in page.blocks("toml"):
        # [project] belongs to a package, not to our config.
        if "project" not in tomllib.loads(block.text):
            (tmp_path / REPO_CONFIG).write_text(block.text)
            assert read_settings(tmp_path).config.model_fields_set
    for block in page.blocks("json"):
        keys = set(json.loads(block.text))
        if keys == {"version", "gates"}:
            (gates / "registry.json").write_text(block.text)
            assert read_registry(tmp_path).gates
        elif keys == {"version", "survivors"}:
            (gates / "survivors.json").write_text(block.text)
            assert read_declarations(read_registry(tmp_path))
    for block in page.blocks("yaml"):
        assert yaml.safe_load(block.text)
