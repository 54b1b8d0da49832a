"""The sandbox, with real bubblewrap. Every file and server here is the test's own."""

import shutil
import socket
import tempfile
import venv
from pathlib import Path

import pytest

from tests.checks.helpers import pull, said
from tests.repos.helpers import contents, script
from tests.support.tools import require_tool


@pytest.fixture(autouse=True)
def bubblewrap():
    require_tool("bwrap", install="apt-get install bubblewrap")


@pytest.fixture
def connect():
    """A command that succeeds only if it reaches a server of ours on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        yield f'python -S -c "import socket; socket.create_connection({address}, 60)"'


def test_commands_write_only_to_their_own_places_and_see_no_credentials(world):
    marker = "made-up-" + "value"
    for name in (".ssh/id_test", ".aws/credentials", ".config/gh/hosts.yml", ".netrc"):
        script(world.home / name, marker)
    (world.home / ".npmrc").write_text(f"fund=false\n//localhost/:_authToken={marker}\n")
    world.write({".env": f"NOTE={marker}\n"})
    world.git("config", "http.extraHeader", f"Authorization: {marker}")
    script(world.home / ".pyenv/shims/home-tool", "true")
    world.env["PATH"] += f":{world.home}/.pyenv/shims"
    readable = (
        f"~/.ssh ~/.aws ~/.config ~/.netrc ~/.npmrc {world.repo}/.env {world.repo}/.git/config"
    )
    check = f"""set -ex
        home-tool; grep -q fund ~/.npmrc; test "$(git log --format=%s)" = "Change files"
        touch own /tmp/scratch "$(mktemp)"; mkdir -p "$XDG_CACHE_HOME/tool"
        for file in .git ~/outside {world.repo}/calc.py; do
            if (echo x >> $file); then exit 1; fi
        done
        if grep -rs {marker} {readable} | grep .; then exit 1; fi"""
    world.configure(checks__test=script(world.folder / "check", check))

    result = world.approved().run("execute")

    assert "no sandbox" not in result.text
    assert "in a bubblewrap sandbox, with no network" in pull(world)
    assert world.files() == ["README.md", "calc.py", "new.py"]
    world.configure(checks__sandbox="off")
    assert "echo x" in world.run("doctor", "--run-checks", expect=2).out


def test_only_setup_has_the_network_unless_it_is_asked_for(world, connect):
    world.approved().configure(checks__setup=connect, checks__test=connect)
    refused = said(world.run("execute", expect=2))
    assert "Error: test (" in refused and "network = true" in refused
    assert world.model.calls == ["plan"]
    assert "fails on the base" in said(world.run("doctor", expect=2))

    world.configure(checks__network="true")
    world.run("execute")
    assert "sandbox, with network" in pull(world)


def test_a_hook_can_stage_and_stash_without_touching_the_repository(world):
    hook = """set -e
        git diff --cached --name-only | grep -q new.py
        git stash store "$(git stash create)"; git branch stray; git config hook.ran yes
        echo '# tidy' >> new.py; git add new.py"""
    script(world.repo / ".git/hooks/pre-commit", hook)
    script(world.repo / ".git/hooks/commit-msg", 'printf "\\nChecked-by: hook\\n" >> "$1"')
    before = contents(world.repo / ".git/hooks"), (world.repo / ".git/config").read_text()

    world.approved().run("execute")

    assert world.read("new.py") == b"# T1.1\n# tidy\n"
    assert "Checked-by: hook" in world.git("log", "-1", "--format=%B", world.branch())
    assert world.git("for-each-ref", "refs/stash", "refs/heads/stray") == ""
    assert (contents(world.repo / ".git/hooks"), (world.repo / ".git/config").read_text()) == before


@pytest.mark.parametrize("state", ["not installed", "does not work here"])
def test_without_bubblewrap_the_output_and_the_pr_say_so(world, state):
    programs = world.folder / "bin"
    programs.mkdir()
    for name in ("git", "cat"):
        (programs / name).symlink_to(shutil.which(name))
    if "work" in state:
        script(programs / "bwrap", "echo no user namespaces >&2; exit 1")
    world.approved().configure(checks__test="true")
    world.env["PATH"] = programs

    demanded = world.run("execute", env={"PLAN_TO_PR_CHECKS__SANDBOX": "bubblewrap"}, expect=2)
    result = world.run("execute")

    for text in (said(demanded), said(result), pull(world)):
        assert state in text
    assert "no sandbox" in said(result) and "no sandbox" in pull(world)


@pytest.mark.parametrize("line", ['sandbox = "OFF"', 'wrapper = ["env"]'])
def test_a_tracked_file_cannot_replace_or_turn_off_the_sandbox(world, line):
    world.commit({".plan-to-pr/config.toml": f"[checks]\n{line}\n"})
    assert "tracked by git" in said(world.run("status", expect=2))


def test_an_active_environment_elsewhere_in_tmp_is_lent(world):
    with tempfile.TemporaryDirectory(dir="/tmp") as active:
        venv.create(active, symlinks=True)
        (site,) = Path(active).glob("lib/*/site-packages")
        (site / "only_there.py").touch()
        world.configure(checks__test="python -c 'import only_there'")
        world.approved().run("execute", env={"VIRTUAL_ENV": active})
    assert "test: passed" in pull(world)
