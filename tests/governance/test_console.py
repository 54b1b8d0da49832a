import re

from plan_to_pr.control_plane import schema
from plan_to_pr.control_plane.web import console, operator_api
from tests.governance.plane import only_sqlite

PAGES = ["/", "/agents/default", "/agents/default/runs/r", "/audit?everything=true", "/tokens"]
FORMS = [re.sub("{.*?}", "default", r.path) for r in console.router.routes if "POST" in r.methods]


def test_agents_text_stays_text_and_no_page_uses_another_host(plane):
    markup = '"><script>alert(1)</script>'
    plane.agent("/agents", name=markup)
    plane.agent("/runs", id="r", command=markup, repo=markup, plan=markup, action=markup)
    plane.agent("/runs/r/calls", model=markup, stage=markup)
    plane.agent("/runs/r/close", outcome=markup)
    plane.sign_in()
    for path in PAGES:
        page = plane.http.get(path).raise_for_status()
        assert "<script" not in page.text
        assert "&lt;script" in page.text or path == "/tokens"
        assert not re.search(r'(src|href|action)="(\w+:|//)', page.text)
        assert "default-src 'none'" in page.headers["content-security-policy"]


@only_sqlite
def test_pages_and_forms_need_a_live_session(plane):
    def assert_signed_out():
        answers = [*map(plane.http.get, PAGES), *map(plane.http.post, FORMS)]
        assert {answer.headers.get("location") for answer in answers} == {"/sign-in"}

    assert "not known" in plane.sign_in("wrong").text
    assert_signed_out()

    assert "HttpOnly" in plane.sign_in().headers["set-cookie"]
    kept = dict(plane.http.cookies)
    plane.submit("/sign-out")
    plane.http.cookies.update(kept)
    assert_signed_out()

    plane.http.cookies.clear()
    plane.sign_in()
    with plane.database.write() as db:
        db.execute(schema.sessions.update().values(expires_at=schema.now()))
    assert_signed_out()


@only_sqlite
def test_every_form_refuses_a_request_from_another_page(plane):
    earlier_key = plane.form_key("/sign-in")
    plane.sign_in()
    log, key = plane.read("/audit"), plane.form_key()
    for path in [*FORMS, "/sign-in", "/sign-out"]:
        for sent, site in (("", "same-origin"), (earlier_key, "same-origin"), (key, "same-site")):
            form = {"csrf": sent, "reason": "x"}
            answer = plane.http.post(path, data=form, headers={"Sec-Fetch-Site": site})
            assert answer.status_code == 403, path
    assert plane.http.post("/v1/operator/fleet/stop", json={"reason": "x"}).status_code == 401
    assert plane.read("/audit") == log


def test_the_forms_do_what_they_say(plane):
    plane.sign_in()
    page = plane.submit("/tokens", role="agent", name="Nightly").text
    token = re.search(r"GOVERNANCE_TOKEN=(\w+)", page)[1]
    assert token not in plane.http.get("/tokens").text

    plane.submit("/agents/nightly/budget", daily_usd=" $2.50 ", monthly_usd="")
    assert plane.read("/agents/nightly")["budget"] == {"daily_usd": 2.5, "monthly_usd": None}
    assert "daily_usd" in plane.submit("/agents/nightly/budget", daily_usd="lots").text

    plane.submit("/fleet/stop", reason="incident")
    plane.agent("/runs", 403, token=token)
    plane.submit("/fleet/resume", reason="over")
    plane.agent("/runs", token=token)

    [issued] = [each for each in plane.read("/tokens") if each["name"] == "nightly"]
    plane.submit(f"/tokens/{issued['id']}/revoke")
    plane.agent("/runs", 401, token=token)


def test_a_script_can_do_all_that_the_console_does():
    scripted = {route.name for route in operator_api.router.routes}
    assert {route.name for route in console.router.routes} <= scripted
