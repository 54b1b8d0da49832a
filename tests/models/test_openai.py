"""The `openai` provider against a loopback server."""

import pytest

from plan_to_pr.core.errors import PromptTooLong, QuotaExhausted, Transient, UsageError
from tests.models.shared import CODE, DISCOVERY, PLAN, REQUEST, adapter, make_plan, use_openai
from tests.support.model_servers import DROP, HANG, KEY, Answer, OpenAIServer

says, error = OpenAIServer.says, OpenAIServer.error


def ask(server, *answers, **settings):
    server.will(*answers)
    return adapter("openai", f"{server.url}/v1", **settings).complete(REQUEST)


def test_a_local_server_needs_no_key_or_name_and_is_never_counted_as_free(world, openai):
    use_openai(world, openai)
    openai.will(*(says(reply, usage=None) for reply in ("Hello!", PLAN, DISCOVERY, CODE)))

    planned = make_plan(world)
    world.run("approve", "--yes")
    result = world.run("execute")

    assert world.read("new.py") == b"NEW = 1\n"
    assert "No price is known for local-model" in planned.err
    spend = world.state("execution.json")["spend"]
    assert spend["usd"] == pytest.approx(
        (3 * spend["input_tokens"] + 15 * spend["output_tokens"]) / 1e6
    )
    assert spend["usd"] > 0 and spend["tokens_estimated"] and spend["usd_estimated"]
    assert "(estimated)" in result.out
    first, second, _, code = openai.calls
    assert "authorization" not in first.headers
    assert second.body["temperature"] < first.body["temperature"]
    assert "tickets" in first.body["response_format"]["json_schema"]["schema"]["properties"]
    assert "response_format" not in code.body


def test_a_charge_that_the_service_states_is_taken_as_it_is(world, openai):
    use_openai(world, openai)
    openai.will(says(PLAN, usage={"prompt_tokens": 3000, "completion_tokens": 9, "cost": 0.0123}))

    spend = make_plan(world).json["plan"]["spend"]

    assert (spend["usd"], spend["usd_estimated"]) == (0.0123, False)


def test_an_endpoint_that_is_down_exits_75_and_fails_no_task(world, openai):
    world.approved()
    use_openai(world, openai, model__retries=2, model__price__input=0, model__price__output=0)
    openai.will(*[error(503, "Loading model", {"Retry-After": "0.01"})] * 2, DROP)

    result = world.run("execute", "--json", expect=75)

    assert "cannot be reached" in result.json["error"]
    assert len(openai.calls) == 3
    assert result.json["plan"]["tickets"][0]["failure"] is None
    assert result.json["plan"]["spend"]["calls"] == 1


def test_a_very_long_wait_is_left_to_the_user(world, openai):
    use_openai(world, openai, model__price__input=0, model__price__output=0)
    openai.will(error(429, "Slow down", {"Retry-After": "3600"}))

    world.run("plan", "Add a feature", expect=75)

    assert len(openai.calls) == 1


def test_a_server_that_cuts_prompts_in_silence_is_noticed(world, openai):
    use_openai(world, openai, model__price__input=0, model__price__output=0)
    world.commit({"feature.py": "FEATURE = 'a feature'\n" * 800})
    openai.will(says(PLAN, usage={"prompt_tokens": 1024, "completion_tokens": 90}))

    assert "may be cutting prompts" in make_plan(world).err


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (error(401, "Incorrect API key"), UsageError, "401: Incorrect API key"),
        (error(402, "No credit"), QuotaExhausted, "No credit"),
        (error(429, "Over", code="insufficient_quota"), QuotaExhausted, "429"),
        (error(429, "Limit exceeded: free-models-per-day"), QuotaExhausted, "per-day"),
        (error(429, "Too many requests"), Transient, "429"),
        (error(200, "The model is down", code=502), Transient, "502: The model is down"),
        (error(400, "Big", type="exceed_context_size_error", n_ctx=4096), PromptTooLong, "4096"),
        (Answer("<html>Bad gateway</html>", 502), Transient, "502"),
        (Answer("<html>Welcome</html>"), Transient, "not a chat completion"),
        (Answer({"choices": []}), Transient, "not a chat completion"),
    ],
)
def test_each_failure_becomes_our_own_error_after_one_request(openai, answer, kind, words):
    with pytest.raises(kind, match=words):
        ask(openai, answer)
    assert len(openai.calls) == 1


@pytest.mark.parametrize(
    ("answer", "text", "whole"),
    [
        (says("a", "STOP"), "a", True),
        (says("a", None), "a", True),
        (says(None), "", True),
        (says([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "a"}]), "a", True),
        (says("a", "length"), "a", False),
        (says("a", "content_filter"), "a", False),
    ],
)
def test_replies_of_every_shape_are_read(openai, answer, text, whole):
    reply = ask(openai, answer)

    assert (reply.text, reply.incomplete is None) == (text, whole)


def test_fields_that_a_model_refuses_are_left_out_from_then_on(openai):
    model = adapter("openai", f"{openai.url}/v1")
    openai.will(
        error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        error(400, "Unsupported value: 'temperature'"),
        error(400, "response_format is unavailable"),
        says("ok"),
    )

    assert [model.complete(REQUEST).text for _ in range(2)] == ["ok", "ok"]
    assert len(openai.calls) == 5
    assert set(openai.calls[-1].body) == {"model", "messages", "max_completion_tokens"}


def test_a_silent_server_times_out(openai):
    with pytest.raises(Transient, match="timeout_seconds"):
        ask(openai, HANG, name="local-model", timeout_seconds=0.2)


@pytest.mark.parametrize("name", [None, "gone"])
def test_a_missing_or_unknown_name_gets_the_list(openai, name):
    openai.models = ("small", "large")

    with pytest.raises(UsageError, match="Available: large, small"):
        ask(openai, says("ok"), name=name)


def test_a_base_url_without_v1_is_explained(openai):
    with pytest.raises(UsageError) as raised:
        adapter("openai", openai.url, name="local-model").complete(REQUEST)
    assert "/v1" in raised.value.next_step


def test_the_usual_variables_are_read_and_the_whole_endpoint_may_be_given(openai):
    openai.will(says("ok"))
    variables = {"OPENAI_BASE_URL": f"{openai.url}/v1/chat/completions/", "OPENAI_API_KEY": KEY}

    adapter("openai", None, variables).complete(REQUEST)

    assert openai.calls[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("url", ["127.0.0.1/v1", "http://127.0.0.1:PORT/v1"])
@pytest.mark.parametrize(
    ("provider", "variable"), [("openai", "OPENAI_BASE_URL"), ("gemini", "GOOGLE_GEMINI_BASE_URL")]
)
def test_a_malformed_address_is_refused_by_its_variables_name(provider, variable, url):
    with pytest.raises(UsageError, match=f"{variable} must be an address"):
        adapter(provider, None, {variable: url, "GEMINI_API_KEY": KEY}, name="any")


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(openai, gemini, monkeypatch):
    with OpenAIServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        gemini.will(gemini.says("direct"))

        assert ask(openai, says("direct")).text == "direct"
        assert adapter("gemini", gemini.url).complete(REQUEST).text == "direct"
