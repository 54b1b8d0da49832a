import os
import re
from pathlib import Path

import pytest

from plan_to_pr.core.config_reader import REPO_CONFIG, read_settings, setting_names
from plan_to_pr.core.errors import UsageError


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(repo="", user="", dot_env="", tracked=(), origin=None, **variables):
        files = {REPO_CONFIG: repo, "xdg/plan-to-pr/config.toml": user, ".env": dot_env}
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", {"XDG_CONFIG_HOME": str(tmp_path / "xdg"), **variables})
            return read_settings(tmp_path, tracked, origin).config

    return read


def refusal(read, *files, **options):
    with pytest.raises(UsageError) as raised:
        read(*files, **options)
    return f"{raised.value.message} {raised.value.next_step}"


def test_each_source_overrides_those_below_it_key_by_key(read):
    sources = {
        "PLAN_TO_PR_MODEL__NAME": "variable",
        "dot_env": "PLAN_TO_PR_MODEL__NAME=dot_env",
        "repo": 'model.name = "repo"',
        "user": '[model]\nname = "user"\nretries = 9',
    }
    for source, name in zip(list(sources), ["variable", "dot_env", "repo", "user"], strict=True):
        model = read(**sources).model
        assert (model.name, model.retries) == (name, 9)
        del sources[source]
    assert read().model.name is None


def test_a_flag_overrides_the_environment(world):
    world.git("branch", "flagged")
    world.model.will_say("plan", "Not a plan.")

    world.run("plan", "Add it", "--base", "flagged", env={"PLAN_TO_PR_BASE": "other"}, expect=1)

    assert "flagged" in world.model.prompts("plan")[0]


def test_an_empty_variable_is_unset_except_where_empty_means_none(read):
    names = ("MODEL__NAME", "MODEL__BASE_URL", "BUDGET__MAX_USD", "CHECKS__TEST")
    config = read('model.name = "a"\nchecks.test = "b"', **{f"PLAN_TO_PR_{n}": "" for n in names})

    assert (config.model.name, config.budget.max_usd, config.checks.test) == ("a", 2, "")


@pytest.mark.parametrize("listed", ["a,b", " a; b ", '["a", "b"]'])
def test_a_list_in_a_variable_can_be_written_several_ways(read, listed):
    assert read(PLAN_TO_PR_MODEL__FALLBACKS=listed).model.fallbacks == ["a", "b"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_work_as_windows_saves_them(read, encoding):
    repo = '[Model]\r\nProvider = "OpenAI"\r\n[checks]\r\ntest = "run café"\r\n'.encode(encoding)
    config = read(repo, dot_env="plan_to_pr_budget__max_usd = 5 # cinq\r\n".encode(encoding))

    assert (config.model.provider, config.checks.test) == ("openai", "run café")
    assert config.budget.max_usd == 5


def test_a_config_pasted_from_a_page_works(read):
    assert read('```toml\nbase\xa0=\xa0"trunk"\n```\n').base == "trunk"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('model.nmae = "x"', "Did you mean model.name?"),
        ("[budgets]\nmax_usd = 1", "Did you mean budget.max_usd?"),
        ("max_calls = 1", "Did you mean budget.max_calls?"),
        ("model.max_output_token = 900", "Did you mean model.max_output_tokens?"),
        ('model.api_key = "x"', "Keys and tokens go in the environment"),
        ("zzz = 1", "lists every setting"),
        ("budget.max_usd = -1", "budget.max_usd"),
        ("budget.max_usd = nan", "budget.max_usd"),
        ("budget.max_calls = false", "must be a number"),
        ("model.price.input = 1", "model.price.output"),
        ('model.base_url = "http://localhost:PORT"', "must be an address"),
        ('model.command = "a \'b"', "model.command"),
        ('checks.copy_ignored = ["../x"]', "inside the repository"),
        ("\nbase = main", "line 2"),
    ],
)
def test_a_mistake_is_named_with_its_file(read, line, words):
    said = refusal(read, line)

    assert words in said and REPO_CONFIG in said


@pytest.mark.parametrize("name", ["PLAN_TO_PR_MODEL__NAM", "PLAN_TO_PR_MODEL_NAME"])
def test_a_misspelt_variable_gets_the_right_one(read, name):
    said = refusal(read, **{name: "x"})

    assert f"{name} in the environment. Did you mean PLAN_TO_PR_MODEL__NAME?" in said


@pytest.mark.parametrize(
    "files",
    [
        {"repo": 'model.command = ["prog"]'},
        {"repo": '[MODEL]\nBase-URL = "https://models.invalid"'},
        {"repo": 'forge.url = "https://localhost.invalid"'},
        {"repo": 'board.url = "https://git.invalid.other.invalid"'},
        {"dot_env": "plan_to_pr_model__command=prog"},
        {"dot_env": "OPENAI_BASE_URL=https://models.invalid/v1"},
        {"dot_env": "GOOGLE_GEMINI_BASE_URL=https://models.invalid"},
    ],
)
def test_what_a_tracked_file_may_not_set_an_untracked_one_may(read, files):
    read(**files)

    said = refusal(read, **files, tracked={REPO_CONFIG, ".env"}, origin="git.invalid")

    assert "is tracked by git" in said and "xdg/plan-to-pr/config.toml" in said


@pytest.mark.parametrize("url", ["http://localhost:1", "http://[::1]:1", "https://GIT.invalid"])
def test_a_tracked_file_may_name_loopback_or_origins_host(read, url):
    config = read(f'forge.url = "{url}"', tracked={REPO_CONFIG}, origin="git.invalid")

    assert config.forge.url == url


@pytest.mark.parametrize("folder", [".plan-to-pr", "linked"])
def test_a_cloned_config_cannot_name_the_models_program(world, folder):
    world.commit({f"{folder}/config.toml": f'model.command = ["{world.model.program}"]'})
    if folder == "linked":
        (world.repo / ".plan-to-pr").symlink_to(folder)
        world.git("add", ".plan-to-pr")

    result = world.run("plan", "Add it", env={"PLAN_TO_PR_MODEL__COMMAND": None}, expect=2)

    assert "tracked" in result.err
    assert world.model.calls == []


def test_the_manual_lists_every_setting_and_no_other():
    pages = (page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    table = "\n".join(page.partition("\n## Settings\n")[2].partition("\n## ")[0] for page in pages)

    assert set(re.findall(r"(?m)^\| `([\w.-]+)`", table)) == set(setting_names())
