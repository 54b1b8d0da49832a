"""What the repository's commands get in a worktree, and what is kept of their work."""

import json
import sys
import venv

import pytest

from tests.repos.helpers import contents, script
from tests.support.replies import edit, file, task, ticket

SITE = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"


def activated(folder, world):
    venv.create(folder, symlinks=True)
    return {"VIRTUAL_ENV": folder, "PATH": f"{folder}/bin:{world.env['PATH']}"}


@pytest.mark.parametrize("by", ["editable install", "PYTHONPATH"])
def test_tests_import_the_worktrees_code_and_the_users_packages(world, by):
    world.commit({"code/shop/__init__.py": "PRICE = 1\n", ".gitignore": ".venv/\n"})
    venv.create(world.repo / ".venv", symlinks=True)
    world.write({f".venv/{SITE}/installed.py": ""})
    if by == "PYTHONPATH":
        world.env["PYTHONPATH"] = world.repo / "code"
    else:
        world.write({f".venv/{SITE}/shop.pth": f"{world.repo}/code\n"})
    before = contents(world.repo / ".venv")
    world.configure(checks__test="python -c 'import installed, shop; assert shop.PRICE == 2'")
    world.approved(ticket("T1", task("T1.1", modify=["code/shop/__init__.py"])))
    world.model.will_say("code T1.1", edit("code/shop/__init__.py", "PRICE = 1", "PRICE = 2"))
    world.run("execute")
    assert contents(world.repo / ".venv") == before


@pytest.mark.parametrize("place", ["repo/.venv", "home/environment"])
def test_setup_never_installs_into_the_users_active_environment(world, place):
    environment = activated(world.folder / place, world)
    before = contents(world.folder / place)
    packages = "$(python -c 'import site; print(site.getsitepackages()[0])')"
    world.configure(checks__setup=f"touch {packages}/added.py", checks__test="python -m added")
    world.approved().run("execute", env=environment)
    assert contents(world.folder / place) == before
    assert world.files() == ["README.md", "calc.py", "new.py"]


def test_node_modules_and_named_ignored_files_are_copies(world):
    world.commit({".gitignore": "node_modules/\nbuilt/\n", "app/index.js": "original\n"})
    world.write({"node_modules/pad/index.js": "theirs\n", "built/schema": "theirs\n"})
    (world.repo / "node_modules/app").symlink_to(world.repo / "app")
    paths = ["node_modules/pad/index.js", "built/schema", "node_modules/app/index.js"]
    spoil = f"for f in {' '.join(paths)}; do test -s $f && echo spoilt > $f || exit 1; done"
    world.configure(checks__test=spoil, checks__copy_ignored="built")
    world.approved().run("execute")
    assert all((world.repo / path).read_text() != "spoilt\n" for path in paths)
    assert world.git("diff", "--name-only", "main", world.branch()) == "new.py"


def test_a_missing_ignored_file_is_named_before_any_call(world):
    world.approved().configure(checks__copy_ignored="built")
    assert "checks.copy_ignored names built" in world.run("execute", expect=2).err
    assert world.model.calls == ["plan"]


def test_a_failed_setup_shows_its_log_and_costs_no_call(world):
    world.approved().configure(checks__setup="echo no compiler; exit 3")
    world.run("execute", expect=1)
    assert "no compiler" in world.report()["tickets"][0]["failure"]["log"]
    assert world.model.calls == ["plan"]


def test_a_changed_manifest_updates_the_lock_file_and_sets_up_again(world):
    world.commit({"package.json": '{"version": "1"}\n', "package-lock.json": "old\n"})
    world.configure(
        checks__lock="cp package.json package-lock.json; touch stray",
        checks__setup="cp package-lock.json installed",
        checks__test="grep -q 2 installed",
    )
    world.approved(ticket("T1", task("T1.1", modify=["package.json"])))
    world.model.will_say("code T1.1", edit("package.json", '{"version": "1"}', '{"version": "2"}'))
    world.run("execute")
    assert world.read("package-lock.json") == b'{"version": "2"}\n'
    assert world.files() == ["README.md", "calc.py", "package-lock.json", "package.json"]


@pytest.mark.parametrize("noise", ["request %g served", "ERROR retrying request %g"])
def test_of_50_000_lines_only_the_failure_is_sent(world, noise):
    lines = f"seq -f '{noise}' 25000"
    failing = f"{lines}; echo 'AssertionError: 3 != 4'; {lines}; echo '1 failed'; exit 1"
    check = script(world.folder / "check", f"grep -q mended new.py || {{ {failing}; }}")
    world.configure(checks__test=check)
    world.approved().model.will_say("repair T1.1", file("new.py", "# mended\n"))
    world.run("execute")
    (first,), (repair,) = world.model.prompts("code T1.1"), world.model.prompts("repair T1.1")
    assert "AssertionError: 3 != 4" in repair
    assert "1 failed" in repair
    assert len(repair) - len(first) < 8000


def test_checks_and_hooks_get_no_keys(world):
    seen, value = world.folder / "seen", "made-up-" + "value-12345"
    script(world.repo / ".git/hooks/pre-commit", f"env >> {seen}")
    world.configure(checks__setup=f"env >> {seen}", checks__test=f"env >> {seen}")
    world.write({".env": f"OPENAI_API_KEY={value}-from-file\n"})
    names = ("GEMINI_API_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "GIT_ASKPASS", "A_COPY")
    odd = {"ODDLY_NAMED": "ghp" + "_" + "a1" * 18, "ORDINARY": "kept"}
    world.approved().run("execute", env=dict.fromkeys(names, value) | odd)
    assert seen.read_text().count("ORDINARY=kept") == 3
    assert value not in seen.read_text()
    assert "ODDLY_NAMED" not in seen.read_text()


def test_a_check_that_spoils_its_worktree_spoils_nothing_else(world):
    spoil = "git commit -qm Stray; rm calc.py; touch $(git rev-parse --git-path index.lock)"
    world.configure(checks__lint=f"{spoil}; rm .git", checks__test="test -f calc.py")
    world.approved().run("execute")
    assert world.committed_tasks() == ["T1.1"]
    assert world.files() == ["README.md", "calc.py", "new.py"]


def test_a_missing_test_program_is_no_reason_for_a_repair(world):
    world.configure(checks__test="no-such-test-runner")
    assert "correct [checks]" in " ".join(world.approved().run("execute", expect=1).err.split())
    assert world.model.calls == ["plan", "discover T1", "code T1.1"]


@pytest.mark.parametrize(
    ("files", "test"),
    [
        ({"pyproject.toml": "[tool.pytest.ini_options]\n"}, "pytest -q"),
        (
            {"package.json": "\ufeff" + json.dumps({"scripts": {"test": "x"}}), "yarn.lock": ""},
            "yarn run test",
        ),
        ({"Makefile": "test:\r\n\ttrue\r\n"}, "make test"),
        ({"package.json": "[]", "Makefile": "test := 1\n"}, None),
    ],
)
def test_the_test_command_is_detected_and_never_assumed(world, files, test):
    world.commit(files)
    assert world.run("init", "--json").json["detected"].get("test") == test
