"""Which service origin and the settings point to, and where a token may go. Nothing is sent."""

from pathlib import Path

import pytest

from plan_to_pr.core.config import Config
from plan_to_pr.core.config_reader import Settings, read_settings
from plan_to_pr.core.remote import parse_remote
from plan_to_pr.core.service_access import _gh_login, find_token
from plan_to_pr.pipeline.publish.places import Places
from tests.services.fakes.base import TOKEN

AZURE = "azure dev.azure.com acme/shop/_git/app"
ALL_TOKENS = dict.fromkeys(
    ("GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN", "AZURE_DEVOPS_EXT_PAT", "TRELLO_TOKEN"), TOKEN
)


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """An empty PATH, so that no real gh is asked."""
    monkeypatch.setenv("PATH", str(tmp_path))
    _gh_login.cache_clear()
    yield tmp_path
    _gh_login.cache_clear()


def places(url, environment, tracked=(), **config):
    settings = Settings(Config(**config), environment, Path(), frozenset(tracked))
    return Places(settings, parse_remote(url))


def found(where, kind="forge"):
    place = where.place(kind, where.provider(kind))
    return " ".join(filter(None, (place.provider, place.host, place.repo)))


@pytest.mark.parametrize(
    ("url", "variables", "expected"),
    [
        ("git@github.com:acme/app.git", {}, "github github.com acme/app"),
        ("ssh://git@ssh.github.com:443/acme/app", {}, "github github.com acme/app"),
        ("https://kim@GitHub.com/acme/app/", {}, "github github.com acme/app"),
        ("https://gitlab.com/acme/team/app.git", {}, "gitlab gitlab.com acme/team/app"),
        ("git@ssh.dev.azure.com:v3/acme/shop/app", {}, AZURE),
        ("https://acme@dev.azure.com/acme/shop/_git/app", {}, AZURE),
        ("https://acme.visualstudio.com/DefaultCollection/shop/_git/app", {}, AZURE),
        ("git@git.test:acme/app", {"GH_HOST": "git.test"}, "github git.test acme/app"),
        ("git@git.test:acme/app", {"GITLAB_HOST": "git.test"}, "gitlab git.test acme/app"),
        ("https://git.test/g/a/b", {"GITEA_URL": "https://git.test/g/"}, "gitea git.test a/b"),
        ("https://git.test/acme/app", {}, "local"),
        ("https://github.com.git.test/acme/app", {}, "local"),
        ("http://github.com/acme/app", {}, "local"),
        ("https://gitlab.com/acme/app", {"GITLAB_HOST": "git.test"}, "local"),
        ("/srv/app.git", {}, "local"),
    ],
)
def test_auto_follows_origin_when_a_token_belongs_there(url, variables, expected):
    where = places(url, ALL_TOKENS | variables)
    assert found(where, "forge") == found(where, "board") == expected
    assert found(places(url, variables)) == "local"


def test_a_board_shares_the_forges_server_only_on_the_same_service():
    forge = {"provider": "gitea", "url": "https://git.test", "repo": "a/b"}
    assert found(places("git@alias:a/b", ALL_TOKENS, forge=forge), "board") == "gitea git.test a/b"
    for name, host in (("trello", "api.trello.com"), ("github", "github.com")):
        where = places("git@alias:a/b", {}, forge=forge, board={"provider": name, "repo": "x"})
        assert found(where, "board") == f"{name} {host} x"


@pytest.mark.parametrize("provider", ["github", "gitlab", "gitea", "azure", "trello"])
@pytest.mark.parametrize("tracked", [True, False])
def test_only_the_user_can_send_a_token_to_origins_host(provider, tracked):
    board = {"provider": provider, "url": "https://git.test"}
    where = places("https://git.test/a/b", ALL_TOKENS, ["board.url"] * tracked, board=board)
    server, trusted = where.server("board", where.place("board", provider))
    assert (find_token(provider, server, trusted, ALL_TOKENS) is None) == tracked


def test_a_tracked_env_file_vouches_for_no_host(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("GITLAB_HOST", raising=False)
    (tmp_path / ".env").write_text("GITLAB_HOST=git.test\n")
    assert "GITLAB_HOST" in read_settings(tmp_path, (), "git.test").environment
    assert "GITLAB_HOST" not in read_settings(tmp_path, {".env"}, "git.test").environment


def test_git_gets_the_token_only_on_the_forges_own_host():
    forge = {"provider": "gitlab", "url": "https://git.test"}
    assert places("https://git.test/a/b", ALL_TOKENS, forge=forge).git_login().token == TOKEN
    for url in ("https://mirror.test/a/b", "http://git.test/a/b", "git@git.test:a/b"):
        assert places(url, ALL_TOKENS, forge=forge).git_login() is None


def test_a_gh_login_serves_its_own_hosts(programs):
    script = f"#!/bin/sh\ncase $4 in github.com|corp.test) echo {TOKEN};; *) exit 1;; esac\n"
    (programs / "gh").write_text(script)
    (programs / "gh").chmod(0o755)
    for host in ("github.com", "corp.test"):
        assert found(places(f"git@{host}:a/b", {})) == f"github {host} a/b"
    assert found(places("git@git.test:a/b", {})) == "local"


@pytest.mark.parametrize(
    ("origin", "tracked", "expected"),
    [
        ("https://git.test/a/b", [], "gitea git.test a/b"),
        ("https://git.test/a/b", ["board.url"], "local"),
        ("https://git.test:8443/a/b", [], "local"),
        ("https://other.test/a/b", [], "local"),
    ],
)
def test_auto_learns_origins_service_from_a_board_there(origin, tracked, expected):
    board = {"provider": "gitea", "url": "https://git.test"}
    assert found(places(origin, ALL_TOKENS, tracked, board=board)) == expected
