import re

import pytest

from tests.models.shared import (
    DISCOVERY,
    PLAN,
    independent_tickets,
    journal,
    make_plan,
    use_openai,
)
from tests.support import replies

# A thousand output tokens cost a cent.
PRICE = {"model__price__input": 1, "model__price__output": 10}


def states(result):
    return [ticket["state"] for ticket in result.json["plan"]["tickets"]]


def using_every_token(server, reply, request, finish="stop"):
    usage = {"prompt_tokens": len(str(request.body)) // 3}
    usage["completion_tokens"] = request.body["max_tokens"]
    return server.says(reply, finish, usage=usage)


def test_a_small_call_budget_ends_in_whole_tickets_and_resumes_once_raised(world):
    world.configure(budget__max_calls=6)
    world.planned(*independent_tickets(3, tasks=2))
    assert "9 more model calls" in world.run("approve", "--yes").out

    stopped = world.run("execute", "--json", expect=6)

    assert "PLAN_TO_PR_BUDGET__MAX_CALLS" in stopped.json["next"]
    assert len(world.model.calls) == 6
    assert states(stopped) == ["in review", "in progress", "to do"]

    world.configure(budget__max_calls=7)
    assert states(world.run("execute", "--json", expect=6))[:2] == ["in review"] * 2
    world.configure(budget__max_calls=10)
    world.run("execute")

    assert len(world.model.calls) == len(set(world.model.calls)) == 10


def test_retries_in_parallel_tickets_never_pass_the_call_limit(world):
    world.configure(budget__max_calls=8)
    world.approved(*independent_tickets(3))
    for number in (1, 2, 3):
        world.model.will_say(f"code T{number}.1", "Not a usable reply.")
        world.model.before_answering(f"code T{number}.1", "sleep 0.2")

    world.run("execute", expect=6)

    assert len(world.model.calls) == world.state("execution.json")["spend"]["calls"] == 8


def test_the_longest_replies_in_parallel_tickets_never_pass_the_dollar_limit(world, openai):
    def answer(request):
        if "response_format" in request.body:
            return using_every_token(openai, DISCOVERY, request)
        path = re.findall(r"t\d_1\.py", request.body["messages"][0]["content"])[-1]
        return using_every_token(openai, replies.file(path, "A = 1\n"), request)

    world.approved(*independent_tickets(3))
    use_openai(world, openai, budget__max_usd=0.28, **PRICE)
    openai.will(answer)

    stopped = world.run("execute", "--json", expect=6)

    assert 0.25 < stopped.json["plan"]["spend"]["usd"] <= 0.28
    assert "failed" not in states(stopped)

    world.configure(budget__max_usd=2)
    assert states(world.run("execute", "--json")) == ["in review"] * 3
    assert len(openai.calls) == 6


@pytest.mark.parametrize("limit", [{"budget__max_usd": 0.001}, {"budget__max_calls": 0}])
def test_a_call_that_does_not_fit_is_never_made(world, openai, limit):
    use_openai(world, openai, **PRICE, **limit)

    result = make_plan(world, expect=6)

    assert next(iter(limit)).replace("__", ".") in result.json["next"]
    assert openai.calls == []


def test_a_reply_cut_off_by_the_budget_is_counted_and_asked_afresh(world, openai):
    use_openai(world, openai, budget__max_usd=0.06, **PRICE)
    openai.will(lambda request: using_every_token(openai, "{", request, "length"))

    assert "cut off where the money ended" in make_plan(world, expect=6).json["error"]

    openai.will(openai.says(PLAN))
    make_plan(world, env={"PLAN_TO_PR_BUDGET__MAX_USD": 1})

    first, second = (call.body for call in openai.calls)
    assert first["messages"] == second["messages"]
    assert first["max_tokens"] < second["max_tokens"]
    assert [0.05 < call["usd"] <= 0.06 for call in journal(world)] == [True, False]


def test_calls_with_no_price_are_not_stopped_by_the_dollar_limit(world):
    world.configure(budget__max_usd=0)

    assert "no price" in world.planned().run("status").out
