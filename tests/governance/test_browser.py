"""The console in real Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from plan_to_pr.governance.client import GovernedRun
from plan_to_pr.governance.outcomes import Refused
from tests.governance.plane import model_call, only_sqlite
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
def test_quarantine_refuses_and_after_release_the_calls_and_cost_appear(plane, page, tmp_path):
    def execute():
        options = {"command": "execute", "warn": pytest.fail, "outbox": tmp_path}
        with GovernedRun(plane.url, plane.agent_token, **options) as run:
            run.report(model_call(0.25))
            run.report(model_call(0.5, estimated=True))

    press(page, "Quarantine", "Too many retries")
    expect(page.get_by_role("alert")).to_contain_text("Too many retries")
    with pytest.raises(Refused, match="Too many retries"):
        execute()

    press(page, "Release", "Looked at it")
    expect(page.get_by_role("heading", level=1)).to_contain_text("idle")
    execute()

    page.reload()
    expect(page.locator("tbody .badge")).to_have_text(["done", "refused"])
    expect(page.locator("rect.today")).to_contain_text("$0.75, 2 calls, 1 estimated")
    page.get_by_role("link", name="execute").first.click()
    exact = "small-model 1.5 s 1,200 300 $0.25"
    estimated = "small-model 1.5 s 1,200 est. 300 est. $0.50 est."
    expect(page.locator("tbody tr")).to_contain_text([exact, estimated])

    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) != light
