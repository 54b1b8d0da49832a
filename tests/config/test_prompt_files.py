"""Prompt overrides and conventions files."""

import re
from pathlib import Path

import pytest

from plan_to_pr.context.user_files import read_conventions
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.plan import Task
from plan_to_pr.llm.prompts import OVERRIDES, Prompts, template_names


def test_overrides_and_conventions_come_from_the_checkout_and_reach_their_prompts(world):
    world.commit({"AGENTS.md": "Committed rule.\n"})
    rules = '{% include "default/code_rules.md" %}\r\nWrite in Français.\r\n'
    world.write(
        {
            f"{OVERRIDES}/Code_Rules.MD": rules.encode("utf-16"),
            f"{OVERRIDES}/README.md": "Our prompts.",
            ".plan-to-pr/conventions.md": "\ufeff\x1b[32mUse\x1b[0m tabs. {{ 6 * 7 }}\r\n",
            "AGENTS.md": "Newer rule.\n",
        }
    )
    (world.repo / "CLAUDE.md").symlink_to("AGENTS.md")

    world.approved().run("execute")

    [plan], [code] = world.model.prompts("plan"), world.model.prompts("code T1.1")
    assert "Write in Français." in code and "<<<FIND>>>" in code
    assert "Français" not in plan
    for prompt in (plan, code):
        assert "Use tabs. {{ 6 * 7 }}\n" in prompt
        assert prompt.count("Newer rule.") == 1


def test_a_broken_override_is_refused_before_any_call(world):
    world.write({f"{OVERRIDES}/code.md": "Fine.\n{% if %}"})

    assert "code.md cannot be rendered at line 2" in world.run("plan", "Add it", expect=2).err
    assert world.model.calls == []


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("planner.md", "Plan.", "overrides no prompt"),
        ("task.md.txt", "Plan.", "overrides no prompt"),
        ("task.md", "", "comes out empty"),
        ("task.md", "{{ taks.id }}", "'taks' is undefined"),
        ("task.md", "{{ task.id.index('?') }}", "substring not found"),
        ("task.md", '{% include "task.md" %}', "recursion"),
        ("task.md", '{% include "../config.toml" %}', "config.toml"),
        ("task.md", "{{ task.__class__ }}", "unsafe"),
        ("task.md", "{{ task.parse_file }}", "unsafe"),
    ],
)
def test_a_bad_override_gets_a_clear_error(tmp_path, name, text, words):
    (tmp_path / OVERRIDES).mkdir(parents=True)
    (tmp_path / OVERRIDES / name).write_text(text)

    with pytest.raises(UsageError, match=words):
        Prompts(tmp_path).render("task.md", task=Task(id="T1.1", title="A", description=""))


@pytest.mark.parametrize("target", ["../private.md", ".env"])
def test_a_link_to_a_private_file_is_not_followed(tmp_path, target):
    root, warnings = tmp_path / "repo", []
    (root / OVERRIDES).mkdir(parents=True)
    (root / target).write_text("private")
    for link in ("AGENTS.md", f"{OVERRIDES}/plan.md"):
        (root / link).symlink_to(root / target)

    assert read_conventions(root, 1000, warnings.append) == {}
    assert warnings[0].startswith("AGENTS.md links to")
    with pytest.raises(UsageError, match="is not sent"):
        Prompts(root)


def test_long_conventions_are_cut_aloud_and_never_in_the_middle_of_a_key(tmp_path):
    (tmp_path / "AGENTS.md").write_text("x" * 69 + " ghp_" + "a1B2" * 9 + " more" * 50)
    (tmp_path / "claude.md").write_text("Be brief.")
    warnings = []

    found = read_conventions(tmp_path, 100, warnings.append)

    assert found["claude.md"] == "Be brief."
    assert "x [REDACTED]" in found["AGENTS.md"]
    assert len("".join(found.values()).encode()) == 100
    assert warnings == ["Only the first 91 bytes of AGENTS.md fit in a prompt."]


def test_the_manual_lists_every_template():
    manual = (Path(__file__).parents[2] / "docs" / "prompts.md").read_text()

    assert set(template_names()) <= set(re.findall(r"`(\w+\.md)`", manual))
