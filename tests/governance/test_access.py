import re

from plan_to_pr.control_plane import schema


def test_an_agent_can_use_no_operator_route_and_no_route_is_open(plane):
    paths = plane.http.get("/openapi.json").json()["paths"]
    assert {"/v1/agents", "/v1/runs", "/v1/runs/{run_id}/calls"} <= paths.keys()
    routes = [(m, re.sub("{.*?}", "default", p)) for p in paths for m in paths[p] if "v1" in p]
    assert ("post", "/v1/operator/agents/default/release") in routes
    for method, path in routes:
        assert plane.send(method, path, None, 401)["decision"] == "deny"
        if "operator" in path:
            plane.send(method, path, plane.agent_token, 403)
        else:
            plane.send(method, path, plane.operator_token, 401)
    assert plane.sign_in(plane.agent_token).status_code == 403


def test_neither_a_new_name_nor_a_new_token_escapes_quarantine(plane):
    plane.new_token("other")
    plane.order("/agents/default/quarantine", reason="held")
    assert plane.agent("/agents", name="other", id="other") == {"id": "default"}
    plane.agent("/runs", 403, agent_id="other")
    plane.agent("/runs", 403, token=plane.new_token(" Default ")["token"])


def test_an_agent_cannot_touch_anothers_run(plane):
    other = plane.new_token("other")["token"]
    plane.agent("/runs", id="r")
    before = plane.runs()
    plane.agent("/runs/r/calls", 404, token=other, cost_usd=9)
    plane.agent("/runs/r/close", 404, token=other)
    plane.agent("/runs", token=other, id="r", plan="mine")
    plane.agent("/runs/r/calls", token=other, cost_usd=9)
    assert plane.runs() == before
    assert plane.runs("other")[0]["cost_usd"] == 9


def test_revoking_ends_a_token_and_its_sessions_but_spares_the_last_operator(plane):
    [admin] = [token for token in plane.read("/tokens") if token["role"] == "operator"]
    assert "last operator" in plane.order(f"/tokens/{admin['id']}/revoke", 409)["reason"]
    agent, operator = plane.new_token("bot"), plane.new_token("night", "operator")
    plane.sign_in(operator["token"])
    assert plane.http.get("/").status_code == 200

    for token in (agent, operator):
        plane.order(f"/tokens/{token['id']}/revoke", 200)
    assert plane.agent("/runs", 401, token=agent["token"])["reason"] == "This token was revoked."
    assert plane.http.get("/").headers["location"] == "/sign-in"


def test_no_token_or_session_is_stored_readably(plane):
    plane.sign_in()
    [session] = plane.http.cookies.values()
    with plane.database.read() as db:
        dump = str([db.execute(table.select()).all() for table in schema.metadata.sorted_tables])
    assert "admin" in dump
    for secret in (plane.operator_token, plane.agent_token, session):
        assert secret[-20:] not in dump


def test_a_bare_agent_needs_no_field_and_no_content_type(plane):
    headers = {"Authorization": f"Bearer {plane.agent_token}"}
    assert plane.http.post("/v1/agents", headers=headers).json() == {"id": "default"}
    run = plane.http.post("/v1/runs", headers=headers).json()["id"]
    odd = rb'{"call_id": 7, "model": "a\u0000b", "stage": null, "colour": "red"}'
    plane.http.post(f"/v1/runs/{run}/calls", headers=headers, content=odd).raise_for_status()
    plane.http.post(f"/v1/runs/{run}/close", headers=headers).raise_for_status()
    [call] = plane.read(f"/agents/default/runs/{run}/calls")["items"]
    assert (call["id"], call["model"], call["cost_usd"]) == ("7", "a\ufffdb", None)


def test_bad_input_is_refused_by_name_and_records_nothing(plane):
    plane.agent("/runs", id="r")
    headers = {"Authorization": f"Bearer {plane.agent_token}"}
    for body, status, named in [
        (b'{"cost_usd": -5}', 422, "cost_usd"),
        (b'{"cost_usd": NaN}', 422, "cost_usd"),
        (b'{"input_tokens": 99999999999999999999}', 422, "input_tokens"),
        (b'{"id": "../x"}', 422, "id"),
        (b'{"at": "soon"}', 422, "at"),
        (b"{", 422, "JSON"),
        (b"[" * 30_000, 400, "body"),
        (b" " * 70_000, 413, "65,536 bytes"),
        (iter([b" " * 35_000] * 2), 413, "65,536 bytes"),
    ]:
        response = plane.http.post("/v1/runs/r/calls", headers=headers, content=body)
        assert (response.status_code, named in response.json()["reason"]) == (status, True)
    assert plane.runs()[0]["calls"] == 0

    assert "reason" in plane.order("/agents/default/quarantine", 422, reason=" ")["reason"]
    assert "dayly_usd" in plane.order("/agents/default/budget", 422, dayly_usd=1)["reason"]
    assert "no agent" in plane.order("/agents/nobody/quarantine", 404, reason="x")["reason"]
    plane.read("/agents/a%00b", 422)
