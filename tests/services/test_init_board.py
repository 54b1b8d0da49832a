"""`init --board URL`."""

import tomllib

import pytest

PATHS = {
    "clickup": "/9012/v/li/901",
    "azure": "/acme/My%20Shop/_boards/board/t/Team/Stories",
    "gitlab": "/acme/team/app/-/boards/3",
}


@pytest.mark.parametrize("name", PATHS)
def test_an_address_becomes_settings_in_an_existing_config(world, start, name):
    service = start(name)
    world.env |= service.environment
    world.write({".plan-to-pr/config.toml": "# Mine\r\n[budget]\r\nmax_usd = 5\r\n"})

    world.run("init", "--board", service.url + PATHS[name])

    raw = (world.repo / ".plan-to-pr" / "config.toml").read_bytes()
    board = tomllib.loads(raw.decode())["board"]
    assert raw.startswith(b"# Mine\r\n[budget]\r\nmax_usd = 5\r\n")
    assert (board["provider"], board["repo"]) == (name, service.repo.partition("/_git")[0])
    in_review = {"clickup": "review", "azure": "Resolved"}.get(name)
    assert board.get("states", {}).get("in_review") == in_review


def test_a_bad_address_or_a_configured_board_changes_nothing(world, start):
    trello, config = start("trello"), world.repo / ".plan-to-pr" / "config.toml"
    world.env |= trello.environment
    assert "recognise" in world.run("init", "--board", f"{trello.url}/x", expect=2).err
    assert not config.exists()

    world.write({".plan-to-pr/config.toml": '[board]\nprovider = "local"\n'})
    assert 'repo = "Ab12Cd34"' in world.run("init", "--board", f"{trello.url}/b/Ab12Cd34").out
    assert config.read_text() == '[board]\nprovider = "local"\n'
