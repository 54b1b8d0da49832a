"""The real SDK against a loopback server, through the command line."""

import re

import genai_prices
import pytest

from tests.models.shared import CODE, DISCOVERY, PLAN, journal, make_plan, use_gemini
from tests.support.model_servers import KEY


def test_the_default_provider_makes_a_branch_with_exact_tokens_and_listed_prices(world, gemini):
    use_gemini(world, gemini)
    # Variables that would send the SDK to another backend, or give it another key.
    world.env |= {"GOOGLE_GENAI_USE_VERTEXAI": "true", "GOOGLE_API_KEY": "another-" + "key-12345"}
    gemini.will(*map(gemini.says, (PLAN, DISCOVERY, CODE)))

    planned = make_plan(world)
    world.run("approve", "--yes")
    spend = world.run("execute", "--json").json["plan"]["spend"]

    assert world.read("new.py") == b"NEW = 1\n"
    assert "GOOGLE_API_KEY" not in planned.err
    assert {call.path for call in gemini.calls} == {"/v1/models/gemini-3.8-flash:generateContent"}
    plan, _, code = (call.body["generationConfig"] for call in gemini.calls)
    assert set(plan) == {"maxOutputTokens", "responseMimeType", "responseJsonSchema"}
    assert set(code) == {"maxOutputTokens"}
    assert (spend["calls"], spend["input_tokens"], spend["output_tokens"]) == (3, 9000, 1500)
    one = genai_prices.Usage(input_tokens=3000, cache_read_tokens=1000, output_tokens=500)
    listed = genai_prices.calc_price(one, "gemini-3.8-flash", provider_id="google")
    assert spend["usd"] == pytest.approx(3 * float(listed.total_price))
    assert not spend["tokens_estimated"] and not spend["usd_estimated"]
    assert not any(KEY.encode() in p.read_bytes() for p in world.repo.rglob("*") if p.is_file())


def test_outages_are_waited_out_and_bad_replies_are_paid_for_but_not_used(world, gemini):
    use_gemini(world, gemini, model__price__input=10, model__price__output=20)
    gemini.will(
        gemini.error(503, "Overloaded."),
        gemini.over_quota("Minute"),
        gemini.says(PLAN | {"title": "Cut short"}, "MAX_TOKENS"),
        gemini.says(None),
        gemini.says(PLAN),
    )

    result = make_plan(world)

    assert "503: Overloaded. Trying again" in result.err
    assert "rate limit" in result.err
    assert result.json["plan"]["title"] == "A feature"
    assert "cut off" in gemini.calls[3].body["contents"][0]["parts"][0]["text"]
    assert len(gemini.calls) == 5
    assert [call["usd"] for call in journal(world)] == [pytest.approx(0.03 + 0.01)] * 3


def test_a_daily_quota_goes_to_the_fallback_then_exits_75_and_fails_no_task(world, gemini):
    world.approved()
    use_gemini(world, gemini, model__fallbacks="gemini-3.5-flash-lite")
    spent = gemini.over_quota("Minute", "Day")
    gemini.will(spent, gemini.says(DISCOVERY), spent)

    # A process of its own, since the time zone is read at start-up.
    process = world.start("execute", env={"TZ": "IST-5:30"}, text=True)
    said = process.communicate()[0]

    assert process.returncode == 75
    assert "Going on with gemini-3.5-flash-lite" in said
    assert re.search(r"resets at 1[23]:30 IST", said), "midnight Pacific, in India"
    assert ["lite" in call.path for call in gemini.calls] == [False, True, True]
    record = world.state("execution.json")["tickets"]["T1"]
    assert record["failure"] is None
    assert journal(world)[-1]["model"] == "gemini-3.5-flash-lite"

    gemini.will(gemini.says(CODE))
    world.run("execute")

    assert len(gemini.calls) == 4
    assert journal(world)[-1]["key"]["attempt"] == 1
    assert world.committed_tasks() == ["T1.1"]


def test_a_retired_model_gets_the_list_of_those_available(world, gemini):
    use_gemini(world, gemini, model__name="gemini-1.5-pro")

    result = world.run("plan", "Add a feature", expect=2)

    assert f"Available: {', '.join(sorted(gemini.models))}." in result.err


def test_a_bad_key_is_named_and_never_printed(world, gemini):
    use_gemini(world, gemini)
    wrong = "wrong-" + "key-0123456789"

    result = world.run("plan", "Add a feature", env={"GEMINI_API_KEY": wrong}, expect=2)

    assert "Check GEMINI_API_KEY" in result.err
    assert wrong not in result.text


def test_doctor_proves_a_key_from_dot_env_without_a_call(world, gemini):
    use_gemini(world, gemini)
    world.write({".env": f"export GEMINI_API_KEY='{KEY}'\r\n"})

    result = world.run("doctor", env={"GEMINI_API_KEY": ""})

    assert "GEMINI_API_KEY is accepted" in result.out
    assert gemini.calls == []
