"""The real SDK against a loopback server, in this process: the further kinds of answer."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from plan_to_pr.core.errors import PromptTooLong, QuotaExhausted, Transient, UsageError
from plan_to_pr.core.spend import Usage
from tests.models.shared import REQUEST, adapter
from tests.support.model_servers import DROP, HANG, KEY, Answer, GeminiServer

says, error, over_quota = GeminiServer.says, GeminiServer.error, GeminiServer.over_quota


def ask(server, answer, **settings):
    server.will(answer)
    return adapter("gemini", server.url, **settings).complete(REQUEST)


def test_thinking_is_billed_as_output_and_is_not_part_of_the_text(gemini):
    parts = [{"text": "Hmm.", "thought": True}, {"text": "One "}, {"text": "two"}]
    answer = says("", candidate={"content": {"parts": parts}}, modelVersion="gemini-served")

    reply = ask(gemini, answer, thinking="LOW")

    assert (reply.text, reply.model, reply.incomplete) == ("One two", "gemini-served", None)
    assert reply.usage == Usage(input_tokens=3000, cached_tokens=1000, output_tokens=500)
    assert [*gemini.calls[0].body["generationConfig"]["thinkingConfig"].values()] == ["LOW"]


@pytest.mark.parametrize(
    "reason", ["MAX_TOKENS", "SAFETY", "RECITATION", "MALFORMED_RESPONSE", "BRAND_NEW", None]
)
def test_only_a_normal_stop_is_whole(gemini, reason):
    assert f"finish reason {reason}" in ask(gemini, says("text", reason)).incomplete


def test_a_continuation_is_never_bought_unasked(gemini):
    unfinished = says("half", "CONTINUATION", candidate={"continuationToken": "bW9yZQ=="})
    gemini.will(unfinished, says("the rest"))

    reply = adapter("gemini", gemini.url).complete(REQUEST)

    assert "cut off" in reply.incomplete
    assert len(gemini.calls) == 1


def test_a_blocked_prompt_has_no_text_and_says_why(gemini):
    reply = ask(gemini, Answer({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}))

    assert (reply.text, reply.usage) == ("", None)
    assert "PROHIBITED_CONTENT" in reply.incomplete


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        *[(error(code, "Trouble."), Transient, f"{code}: Trouble") for code in (500, 503, 504)],
        (Answer("<html>Bad gateway</html>", 502), Transient, "502"),
        (Answer("<html>Sign in to the network</html>"), Transient, "not readable"),
        (Answer({"usageMetadata": {"promptTokenCount": "many"}}), Transient, "not readable"),
        (Answer({"error": "slow down"}, 429), Transient, "rate limit"),
        (Answer({"error": "no"}, 400), UsageError, "400"),
        (Answer([{"error": {"message": "Busy."}}], 503), Transient, "503"),
        (DROP, Transient, "cannot be reached"),
        (over_quota("Minute", message="Over, limit: 0, model: x"), QuotaExhausted, "no quota"),
        (error(403, "Your key was reported as leaked."), UsageError, "leaked"),
        (error(400, "User location is not supported."), UsageError, "location"),
        (error(400, "The input token count exceeds the maximum."), PromptTooLong, "token count"),
    ],
)
def test_each_failure_becomes_our_own_error_after_one_request(gemini, answer, kind, words):
    with pytest.raises(kind, match=words):
        ask(gemini, answer)
    assert len(gemini.calls) == 1


def test_a_minutes_quota_gives_the_servers_wait(gemini):
    with pytest.raises(Transient) as raised:
        ask(gemini, over_quota("Minute", delay="7s", message="Over, limit: 10"))
    assert raised.value.wait_seconds == 7


def test_a_days_quota_ends_at_the_next_pacific_midnight(gemini):
    with pytest.raises(QuotaExhausted) as raised:
        ask(gemini, over_quota("Minute", "Day", delay="7s"))
    reset = raised.value.resets_at.astimezone(UTC)
    assert (reset.hour, reset.minute) in ((7, 0), (8, 0))
    assert timedelta(0) < reset - datetime.now(UTC) <= timedelta(hours=25)


def test_a_silent_server_times_out(gemini):
    with pytest.raises(Transient, match=r"did not answer in 0\.2 s"):
        ask(gemini, HANG, timeout_seconds=0.2)


def test_the_timeout_is_given_to_the_sdk_in_milliseconds(gemini):
    ask(gemini, says("ok"), timeout_seconds=90)

    assert gemini.calls[0].headers["x-server-timeout"] == "90"


def test_an_alias_is_asked_for_on_the_api_version_that_has_it(gemini):
    assert ask(gemini, says("ok"), name="models/gemini-flash-latest").text == "ok"


def test_parallel_tickets_can_share_a_fresh_adapter(gemini):
    gemini.will(says("ok"))
    model = adapter("gemini", gemini.url)

    with ThreadPoolExecutor(4) as pool:
        assert [reply.text for reply in pool.map(model.complete, [REQUEST] * 4)] == ["ok"] * 4


def test_the_check_refuses_a_model_that_is_not_listed(gemini):
    with pytest.raises(UsageError, match=r"has no model gemini-2\.0-flash.*gemini-helium"):
        adapter("gemini", gemini.url, name="gemini-2.0-flash").check()


@pytest.mark.parametrize(
    ("environment", "settings", "words"),
    [
        ({}, {}, "GEMINI_API_KEY is not set"),
        ({"GEMINI_API_KEY": "two words"}, {}, "holds a space"),
        ({"GEMINI_API_KEY": KEY}, {"name": "Gemini 3 Flash"}, "not a Gemini model's name"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(gemini, environment, settings, words):
    with pytest.raises(UsageError, match=words):
        adapter("gemini", gemini.url, environment, **settings)
