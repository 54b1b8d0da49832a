"""The console in real Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.governance.plane import govern, only_sqlite, snapshot
from tests.models.shared import CODE, DISCOVERY, use_openai
from tests.support.model_servers import OpenAIServer
from tests.support.tools import require_tool


@pytest.fixture
def page(plane):
    names = "chromium", "chromium-browser", "google-chrome"
    chromium = require_tool(*names, install="apt-get install chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page, complaints = browser.new_page(), []
        page.on("console", lambda message: message.type == "error" and complaints.append(message))
        page.goto(plane.url)
        page.get_by_label("Operator token").fill(plane.operator_token)
        page.get_by_role("button", name="Sign in").click()
        yield page
        browser.close()
    assert complaints == []


def press(page, button, reason):
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_role("dialog").get_by_label("Reason").fill(reason)
    page.get_by_role("button", name=f"{button} agent").click()


@only_sqlite
def test_quarantine_refuses_and_after_release_the_calls_and_cost_appear(plane, page, world):
    world.approved()
    govern(world, plane.url, plane.agent_token)
    before = snapshot(world)

    press(page, "Quarantine", "Too many retries")
    expect(page.get_by_role("alert")).to_contain_text("Too many retries")
    assert "Too many retries" in world.run("execute", expect=5).err
    assert snapshot(world) == before

    press(page, "Release", "Looked at it")
    expect(page.get_by_role("heading", level=1)).to_contain_text("idle")
    with OpenAIServer() as model:
        use_openai(world, model)
        world.configure(model__price__input=100, model__price__output=1000)
        usage = {"prompt_tokens": 1200, "completion_tokens": 300}
        model.will(*(OpenAIServer.says(reply, usage=usage) for reply in (DISCOVERY, CODE)))
        world.run("execute", env={"PLAN_TO_PR_BUDGET__MAX_USD": 100})
    assert world.read("new.py") == b"NEW = 1\n"

    page.reload()
    expect(page.locator("tbody .badge")).to_have_text(["done", "refused"])
    expect(page.locator("rect.today")).to_contain_text("$0.84, 2 calls")
    page.get_by_role("link", name="execute").first.click()
    expect(page.locator("tbody tr")).to_contain_text(["1,200 300 $0.42"] * 2)

    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light
